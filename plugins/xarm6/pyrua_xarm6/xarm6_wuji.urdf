<?xml version="1.0"?>
<!-- Joints and masses are figures from xArm-Developer/xarm_ros 0b5118e and wuji-technology/wuji-description 936e395. The shapes are our own; the arm's enclose its parts, and the hand's are estimates. -->
<robot name="xarm6">
  <material name="white"><color rgba="0.93 0.93 0.92 1"/></material>
  <material name="silver"><color rgba="0.66 0.68 0.71 1"/></material>
  <material name="graphite"><color rgba="0.27 0.28 0.3 1"/></material>
  <material name="black"><color rgba="0.11 0.11 0.12 1"/></material>
  <link name="world"/>
  <link name="link_base">
    <inertial><origin xyz="0 0 0.09103"/><mass value="2.7"/><inertia ixx="0.0049488" ixy="-3.5e-06" ixz="1.25e-05" iyy="0.0049417" iyz="1.67e-06" izz="0.002219"/></inertial>
    <visual><origin xyz="0 0 0.0795"/><geometry><cylinder radius="0.047" length="0.135"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.006"/><geometry><cylinder radius="0.063" length="0.012"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.1485"/><geometry><cylinder radius="0.046" length="0.003"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.09622"/><geometry><cylinder radius="0.0481" length="0.1083"/></geometry></collision>
    <collision><origin xyz="0 0 0.00589"/><geometry><cylinder radius="0.0631" length="0.0119"/></geometry></collision>
    <collision><origin xyz="-0.00611 -0.00012 0.02694"/><geometry><cylinder radius="0.0539" length="0.0304"/></geometry></collision>
  </link>
  <link name="link1">
    <inertial><origin xyz="0.00022 0.02951 -0.0124"/><mass value="2.3814"/><inertia ixx="0.0058562" ixy="-1.79e-05" ixz="3.55e-06" iyy="0.0050316" iyz="-0.00088834" izz="0.0035367"/></inertial>
    <visual><origin xyz="0 0 -0.0585"/><geometry><cylinder radius="0.047" length="0.117"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.012 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.046" length="0.1"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.064 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.046" length="0.004"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.041 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.036" length="0.006"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="-2e-05 -0.00096 -0.08548"/><geometry><cylinder radius="0.0501" length="0.0651"/></geometry></collision>
    <collision><origin xyz="0 -0.0047 -0.01117" rpy="0 0 0.69813"/><geometry><capsule radius="0.0585" length="0.0183"/></geometry></collision>
    <collision><origin xyz="-1e-05 0.04525 -3e-05" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.049" length="0.0413"/></geometry></collision>
  </link>
  <link name="link2">
    <inertial><origin xyz="0.03881 -0.22783 0.03496"/><mass value="2.2675"/><inertia ixx="0.028316" ixy="0.005" ixz="0.00066546" iyy="0.0058" iyz="-0.0045741" izz="0.027345"/></inertial>
    <visual><origin xyz="0 0 0.091"/><geometry><cylinder radius="0.048" length="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.119"/><geometry><cylinder radius="0.04" length="0.006"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.05 0.08" rpy="0 1.6705 -1.5708"/><geometry><capsule radius="0.035" length="0.1005"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.1325 0.0325" rpy="0 2.2731 -1.5708"/><geometry><capsule radius="0.04" length="0.0851"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.005 -0.2025 -0.006" rpy="0 1.7281 -1.4382"/><geometry><capsule radius="0.036" length="0.0766"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0318 -0.2622 -0.013" rpy="0 1.5387 -0.7968"/><geometry><capsule radius="0.036" length="0.0623"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0535 -0.2845 -0.006"/><geometry><cylinder radius="0.042" length="0.092"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0535 -0.2845 -0.055"/><geometry><cylinder radius="0.034" length="0.006"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.0535 -0.2845 0.042"/><geometry><cylinder radius="0.042" length="0.004"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-1e-05 -0.05455 0.07918" rpy="-1.5708 -0.69813 0"/><geometry><capsule radius="0.0583" length="0.1048"/></geometry></collision>
    <collision><origin xyz="0.00885 -0.22054 -0.01671" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0594" length="0.0357"/></geometry></collision>
    <collision><origin xyz="-0.01376 -0.2509 -0.03058" rpy="0 0 0.34907"/><geometry><capsule radius="0.0297" length="0.0519"/></geometry></collision>
    <collision><origin xyz="0.04222 -0.28537 -0.01292" rpy="0 0.5236 0"/><geometry><capsule radius="0.0602" length="0.0431"/></geometry></collision>
    <collision><origin xyz="0.00187 -0.17519 0.00375" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0534" length="0.0552"/></geometry></collision>
    <collision><origin xyz="-1e-05 -0.11501 0.00304" rpy="0 0 0.69813"/><geometry><cylinder radius="0.0536" length="0.0908"/></geometry></collision>
  </link>
  <link name="link3">
    <inertial><origin xyz="0.07041 0.11631 0.0107"/><mass value="1.875"/><inertia ixx="0.0063483" ixy="-0.0015397" ixz="0.00096858" iyy="0.0037976" iyz="0.0018657" izz="0.0059577"/></inertial>
    <visual><origin xyz="0 0 0.072"/><geometry><cylinder radius="0.044" length="0.056"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.103"/><geometry><cylinder radius="0.036" length="0.006"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.0388 0.04 0.076" rpy="0 1.5708 0.8013"/><geometry><capsule radius="0.03" length="0.1114"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0775 0.08 0.052"/><geometry><cylinder radius="0.042" length="0.104"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0775 0.095 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.044" length="0.03"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0775 0.134 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.044" length="0.048"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0775 0.16 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.042" length="0.004"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.06923 0.07348 0.07829"/><geometry><cylinder radius="0.057" length="0.0598"/></geometry></collision>
    <collision><origin xyz="0.07775 0.08905 0.0074" rpy="0.69813 0 0"/><geometry><capsule radius="0.0575" length="0.0148"/></geometry></collision>
    <collision><origin xyz="0.07775 0.14512 0.00038" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0455" length="0.0346"/></geometry></collision>
    <collision><origin xyz="5e-05 8e-05 0.0551"/><geometry><cylinder radius="0.0447" length="0.0217"/></geometry></collision>
    <collision><origin xyz="0.01117 0.01542 0.0874"/><geometry><cylinder radius="0.0636" length="0.0431"/></geometry></collision>
  </link>
  <link name="link4">
    <inertial><origin xyz="-0.00018 0.01798 -0.02291"/><mass value="1.3192"/><inertia ixx="0.004896" ixy="-6.925e-06" ixz="-1.418e-05" iyy="0.0044569" iyz="-0.00023186" izz="0.0013433"/></inertial>
    <visual><origin xyz="0 0 -0.158"/><geometry><cylinder radius="0.044" length="0.046"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0275 -0.125" rpy="0 0.8442 1.5708"/><geometry><capsule radius="0.027" length="0.0602"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.062 -0.05"/><geometry><capsule radius="0.022" length="0.1"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.048 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.038" length="0.064"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0825 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.031" length="0.005"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.014 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.036" length="0.004"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0.04914 -0.00633" rpy="-1.5708 -0.87266 0"/><geometry><cylinder radius="0.0449" length="0.0742"/></geometry></collision>
    <collision><origin xyz="0 0.00179 -0.15783"/><geometry><cylinder radius="0.0469" length="0.0478"/></geometry></collision>
    <collision><origin xyz="0 0.01037 -0.127"/><geometry><cylinder radius="0.049" length="0.014"/></geometry></collision>
    <collision><origin xyz="0 0.04181 -0.10285"/><geometry><cylinder radius="0.0445" length="0.0345"/></geometry></collision>
    <collision><origin xyz="0 0.06754 -0.06339" rpy="1.5708 0 1.5708"/><geometry><capsule radius="0.0299" length="0.0369"/></geometry></collision>
    <collision><origin xyz="0 0.05041 -0.03657"/><geometry><cylinder radius="0.0435" length="0.0092"/></geometry></collision>
  </link>
  <link name="link5">
    <inertial><origin xyz="0.0651 0.03096 0.00315"/><mass value="1.3385"/><inertia ixx="0.0014638" ixy="-0.00045062" ixz="0.00028431" iyy="0.0018419" iyz="0.00013087" izz="0.0023335"/></inertial>
    <visual><origin xyz="0 0 0.021"/><geometry><cylinder radius="0.038" length="0.066"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.057"/><geometry><cylinder radius="0.031" length="0.006"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.038 0 0.015" rpy="0 1.753 0"/><geometry><capsule radius="0.028" length="0.0773"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.076 0.014 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.039" length="0.092"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.076 -0.035 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.032" length="0.006"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.076 0.062 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.037" length="0.004"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.07102 0.01562 0.00149" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0442" length="0.1033"/></geometry></collision>
    <collision><origin xyz="0.01073 -2e-05 0.02342"/><geometry><cylinder radius="0.0494" length="0.0749"/></geometry></collision>
  </link>
  <link name="link6">
    <inertial><origin xyz="0 -0.00677 -0.01098"/><mass value="0.17"/><inertia ixx="9.3e-05" ixy="0" ixz="0" iyy="5.87e-05" iyz="-3.6e-06" izz="0.000132"/></inertial>
    <visual><origin xyz="0 -0.0461 -0.0185" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0187" length="0.0159"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-1e-05 -0.0009 -0.0193"/><geometry><cylinder radius="0.04" length="0.0275"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 -0.0028"/><geometry><cylinder radius="0.0316" length="0.0057"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.0461 -0.0185" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0187" length="0.0159"/></geometry></collision>
    <collision><origin xyz="-1e-05 -0.0009 -0.0193"/><geometry><cylinder radius="0.04" length="0.0275"/></geometry></collision>
    <collision><origin xyz="0 0 -0.0028"/><geometry><cylinder radius="0.0316" length="0.0057"/></geometry></collision>
  </link>
  <link name="link_eef"/>
  <link name="hand_adapter">
    <inertial><origin xyz="0 0 0.005"/><mass value="0.08"/><inertia ixx="2e-05" ixy="0" ixz="0" iyy="2e-05" iyz="0" izz="4e-05"/></inertial>
    <visual><origin xyz="0 0 0.005"/><geometry><cylinder radius="0.0315" length="0.01"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0 0.005"/><geometry><cylinder radius="0.0315" length="0.01"/></geometry></collision>
  </link>
  <link name="r_mount">
    <inertial><origin xyz="-0.00285 -0.00108 -0.01696"/><mass value="0.069"/><inertia ixx="1.8833e-05" ixy="-4.888e-07" ixz="-3.6138e-06" iyy="2.5151e-05" iyz="-6.1791e-07" izz="2.4073e-05"/></inertial>
    <visual><origin xyz="-0.0029 -0.0011 -0.0199"/><geometry><box size="0.0565 0.0432 0.0398"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="-0.0029 -0.0011 -0.0199"/><geometry><box size="0.0565 0.0432 0.0398"/></geometry></collision>
  </link>
  <link name="r_wrist">
    <inertial><origin xyz="-0.00232 -0.00323 -0.03642"/><mass value="0.2323"/><inertia ixx="9.1729e-05" ixy="-3.4352e-07" ixz="5.1445e-06" iyy="0.00014931" iyz="-6.6319e-06" izz="8.0145e-05"/></inertial>
    <visual><origin xyz="-0.0023 -0.0032 -0.0364"/><geometry><box size="0.0716 0.029 0.0774"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.0053 -0.0042 -0.0552"/><geometry><box size="0.0805 0.0276 0.0374"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.0023 -0.0032 -0.0364"/><geometry><box size="0.0716 0.029 0.0774"/></geometry></collision>
    <collision><origin xyz="-0.0053 -0.0042 -0.0552"/><geometry><box size="0.0805 0.0276 0.0374"/></geometry></collision>
  </link>
  <link name="r_thumb_proximal">
    <inertial><origin xyz="-0.00048 -0.001 -0.00724"/><mass value="0.011"/><inertia ixx="7.9261e-07" ixy="-1.4483e-09" ixz="7.208e-08" iyy="7.6952e-07" iyz="3.3697e-08" izz="6.6586e-07"/></inertial>
    <visual><origin xyz="0.00012 -0.00027 -0.00738" rpy="-0.03635 -0.01679 0.00031"/><geometry><capsule radius="0.011" length="0.0148"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.00012 -0.00027 -0.00738" rpy="-0.03635 -0.01679 0.00031"/><geometry><capsule radius="0.011" length="0.0148"/></geometry></collision>
  </link>
  <link name="r_thumb_proximal_abd">
    <inertial><origin xyz="-0.00016 -0.00031 -0.01309"/><mass value="0.0336"/><inertia ixx="4.0519e-06" ixy="-5.4787e-08" ixz="-1.0029e-07" iyy="4.1216e-06" iyz="2.6411e-08" izz="1.2817e-06"/></inertial>
    <visual><origin xyz="-2e-05 -1e-05 -0.01625" rpy="-0.00082 0.00129 0"/><geometry><capsule radius="0.0109" length="0.0325"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-2e-05 -1e-05 -0.01625" rpy="-0.00082 0.00129 0"/><geometry><capsule radius="0.0109" length="0.0325"/></geometry></collision>
  </link>
  <link name="r_thumb_middle">
    <inertial><origin xyz="4e-05 0 -0.0175"/><mass value="0.0381"/><inertia ixx="6.3871e-06" ixy="-1.3224e-12" ixz="-2.0623e-07" iyy="6.36e-06" iyz="-1.3741e-11" izz="1.2898e-06"/></inertial>
    <visual><origin xyz="3e-05 0 -0.0175" rpy="0 -0.00143 0"/><geometry><capsule radius="0.0103" length="0.035"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="3e-05 0 -0.0175" rpy="0 -0.00143 0"/><geometry><capsule radius="0.0103" length="0.035"/></geometry></collision>
  </link>
  <link name="r_thumb_distal">
    <inertial><origin xyz="0.00093 -0.00341 -0.009"/><mass value="0.0057"/><inertia ixx="5.4264e-07" ixy="-1.8192e-08" ixz="-4.7645e-08" iyy="6.148e-07" iyz="-1.197e-07" izz="2.254e-07"/></inertial>
    <visual><origin xyz="0.00018 -0.00061 -0.01231" rpy="-0.04925 -0.01478 0.00036"/><geometry><capsule radius="0.0105" length="0.0247"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.00018 -0.00061 -0.01231" rpy="-0.04925 -0.01478 0.00036"/><geometry><capsule radius="0.0105" length="0.0247"/></geometry></collision>
  </link>
  <link name="r_thumb_tip"/>
  <link name="r_thumb_tip_sensor_frame">
    <inertial><origin xyz="0 0.00146 -0.01678"/><mass value="0.006"/><inertia ixx="3.0377e-07" ixy="1.7896e-11" ixz="-2.4454e-10" iyy="3.6337e-07" iyz="-4.6224e-08" izz="2.3997e-07"/></inertial>
  </link>
  <link name="r_index_finger_proximal">
    <inertial><origin xyz="0.00087 -0.00163 -0.00716"/><mass value="0.0116"/><inertia ixx="9.1637e-07" ixy="-1.8149e-08" ixz="-6.3794e-08" iyy="8.9085e-07" iyz="-1.7044e-08" izz="7.5304e-07"/></inertial>
    <visual><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry></collision>
  </link>
  <link name="r_index_finger_proximal_abd">
    <inertial><origin xyz="0 0 -0.0188"/><mass value="0.0339"/><inertia ixx="7.0141e-06" ixy="2.5579e-10" ixz="1.7531e-11" iyy="7.0139e-06" iyz="-2.2089e-10" izz="9.1468e-07"/></inertial>
    <visual><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry></collision>
  </link>
  <link name="r_index_finger_middle">
    <inertial><origin xyz="0 -0.00025 -0.01904"/><mass value="0.0212"/><inertia ixx="2.4053e-06" ixy="5.7407e-11" ixz="-1.7325e-11" iyy="2.4763e-06" iyz="5.5706e-08" izz="6.5421e-07"/></inertial>
    <visual><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry></collision>
  </link>
  <link name="r_index_finger_distal">
    <inertial><origin xyz="4e-05 -0.00274 -0.00719"/><mass value="0.0049"/><inertia ixx="3.6417e-07" ixy="5.1785e-10" ixz="1.687e-09" iyy="4.3886e-07" iyz="-7.9276e-08" izz="1.9985e-07"/></inertial>
    <visual><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry></collision>
  </link>
  <link name="r_index_finger_tip"/>
  <link name="r_index_finger_tip_sensor_frame">
    <inertial><origin xyz="0 0.00116 -0.01497"/><mass value="0.0029"/><inertia ixx="9.6778e-08" ixy="7.3876e-13" ixz="-4.6905e-12" iyy="1.0815e-07" iyz="-2.0278e-08" izz="7.2227e-08"/></inertial>
  </link>
  <link name="r_middle_finger_proximal">
    <inertial><origin xyz="0.00087 -0.00163 -0.00716"/><mass value="0.0116"/><inertia ixx="9.1637e-07" ixy="-1.8149e-08" ixz="-6.3794e-08" iyy="8.9085e-07" iyz="-1.7044e-08" izz="7.5304e-07"/></inertial>
    <visual><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry></collision>
  </link>
  <link name="r_middle_finger_proximal_abd">
    <inertial><origin xyz="0 0 -0.0188"/><mass value="0.0339"/><inertia ixx="7.0141e-06" ixy="2.5579e-10" ixz="1.7531e-11" iyy="7.0139e-06" iyz="-2.2089e-10" izz="9.1468e-07"/></inertial>
    <visual><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry></collision>
  </link>
  <link name="r_middle_finger_middle">
    <inertial><origin xyz="0 -0.00025 -0.01904"/><mass value="0.0212"/><inertia ixx="2.4053e-06" ixy="5.7407e-11" ixz="-1.7325e-11" iyy="2.4763e-06" iyz="5.5706e-08" izz="6.5421e-07"/></inertial>
    <visual><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry></collision>
  </link>
  <link name="r_middle_finger_distal">
    <inertial><origin xyz="4e-05 -0.00274 -0.00719"/><mass value="0.0049"/><inertia ixx="3.6417e-07" ixy="5.1785e-10" ixz="1.687e-09" iyy="4.3886e-07" iyz="-7.9276e-08" izz="1.9985e-07"/></inertial>
    <visual><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry></collision>
  </link>
  <link name="r_middle_finger_tip"/>
  <link name="r_middle_finger_tip_sensor_frame">
    <inertial><origin xyz="0 0.00116 -0.01497"/><mass value="0.0029"/><inertia ixx="9.6778e-08" ixy="7.3876e-13" ixz="-4.6905e-12" iyy="1.0815e-07" iyz="-2.0278e-08" izz="7.2227e-08"/></inertial>
  </link>
  <link name="r_ring_finger_proximal">
    <inertial><origin xyz="0.00087 -0.00163 -0.00716"/><mass value="0.0116"/><inertia ixx="9.1637e-07" ixy="-1.8149e-08" ixz="-6.3794e-08" iyy="8.9085e-07" iyz="-1.7044e-08" izz="7.5304e-07"/></inertial>
    <visual><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry></collision>
  </link>
  <link name="r_ring_finger_proximal_abd">
    <inertial><origin xyz="0 0 -0.0188"/><mass value="0.0339"/><inertia ixx="7.0141e-06" ixy="2.5579e-10" ixz="1.7531e-11" iyy="7.0139e-06" iyz="-2.2089e-10" izz="9.1468e-07"/></inertial>
    <visual><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 -0.0188"/><geometry><capsule radius="0.0092" length="0.0376"/></geometry></collision>
  </link>
  <link name="r_ring_finger_middle">
    <inertial><origin xyz="0 -0.00025 -0.01904"/><mass value="0.0212"/><inertia ixx="2.4053e-06" ixy="5.7407e-11" ixz="-1.7325e-11" iyy="2.4763e-06" iyz="5.5706e-08" izz="6.5421e-07"/></inertial>
    <visual><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 -0.01475"/><geometry><capsule radius="0.0098" length="0.0295"/></geometry></collision>
  </link>
  <link name="r_ring_finger_distal">
    <inertial><origin xyz="4e-05 -0.00274 -0.00719"/><mass value="0.0049"/><inertia ixx="3.6417e-07" ixy="5.1785e-10" ixz="1.687e-09" iyy="4.3886e-07" iyz="-7.9276e-08" izz="1.9985e-07"/></inertial>
    <visual><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-1e-05 6e-05 -0.01005" rpy="0.00559 0.00136 0"/><geometry><capsule radius="0.009" length="0.0201"/></geometry></collision>
  </link>
  <link name="r_ring_finger_tip"/>
  <link name="r_ring_finger_tip_sensor_frame">
    <inertial><origin xyz="0 0.00116 -0.01497"/><mass value="0.0029"/><inertia ixx="9.6778e-08" ixy="7.3876e-13" ixz="-4.6905e-12" iyy="1.0815e-07" iyz="-2.0278e-08" izz="7.2227e-08"/></inertial>
  </link>
  <link name="r_pinky_proximal">
    <inertial><origin xyz="0.00088 -0.00164 -0.00715"/><mass value="0.0116"/><inertia ixx="9.1749e-07" ixy="-1.8751e-08" ixz="-6.3887e-08" iyy="8.9125e-07" iyz="-1.7014e-08" izz="7.5272e-07"/></inertial>
    <visual><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.0006 -0.00725" rpy="-0.08257 0 0"/><geometry><capsule radius="0.011" length="0.0145"/></geometry></collision>
  </link>
  <link name="r_pinky_proximal_abd">
    <inertial><origin xyz="0 0 -0.01678"/><mass value="0.0304"/><inertia ixx="5.3787e-06" ixy="1.1446e-10" ixz="-1.0862e-10" iyy="5.3796e-06" iyz="-2.5289e-10" izz="8.178e-07"/></inertial>
    <visual><origin xyz="0 0 -0.0168"/><geometry><capsule radius="0.0092" length="0.0336"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 -0.0168"/><geometry><capsule radius="0.0092" length="0.0336"/></geometry></collision>
  </link>
  <link name="r_pinky_middle">
    <inertial><origin xyz="0 -0.00026 -0.01789"/><mass value="0.0188"/><inertia ixx="1.9869e-06" ixy="1.47e-11" ixz="2.2215e-11" iyy="2.0583e-06" iyz="4.7036e-08" izz="5.8649e-07"/></inertial>
    <visual><origin xyz="0 0 -0.01375"/><geometry><capsule radius="0.0099" length="0.0275"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 -0.01375"/><geometry><capsule radius="0.0099" length="0.0275"/></geometry></collision>
  </link>
  <link name="r_pinky_distal">
    <inertial><origin xyz="4e-05 -0.00293 -0.00712"/><mass value="0.0049"/><inertia ixx="3.6417e-07" ixy="5.6107e-10" ixz="1.6731e-09" iyy="4.3463e-07" iyz="-8.5317e-08" izz="2.0408e-07"/></inertial>
    <visual><origin xyz="-1e-05 -0.0002 -0.01005" rpy="-0.02013 0.00136 -1e-05"/><geometry><capsule radius="0.009" length="0.0201"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-1e-05 -0.0002 -0.01005" rpy="-0.02013 0.00136 -1e-05"/><geometry><capsule radius="0.009" length="0.0201"/></geometry></collision>
  </link>
  <link name="r_pinky_tip"/>
  <link name="r_pinky_tip_sensor_frame">
    <inertial><origin xyz="0 0.00078 -0.01499"/><mass value="0.0029"/><inertia ixx="9.6778e-08" ixy="6.1828e-13" ixz="-4.708e-12" iyy="1.0709e-07" iyz="-2.1175e-08" izz="7.3294e-08"/></inertial>
  </link>
  <link name="r_wrist_imu_frame"/>
  <joint name="world_joint" type="fixed">
    <parent link="world"/><child link="link_base"/>
  </joint>
  <joint name="joint1" type="revolute">
    <parent link="link_base"/><child link="link1"/><origin xyz="0 0 0.267"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185307" upper="6.283185307" velocity="3.14" effort="50"/>
  </joint>
  <joint name="joint2" type="revolute">
    <parent link="link1"/><child link="link2"/><origin rpy="-1.5708 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.059" upper="2.0944" velocity="3.14" effort="50"/>
  </joint>
  <joint name="joint3" type="revolute">
    <parent link="link2"/><child link="link3"/><origin xyz="0.0535 -0.2845 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.927" upper="0.19198" velocity="3.14" effort="32"/>
  </joint>
  <joint name="joint4" type="revolute">
    <parent link="link3"/><child link="link4"/><origin xyz="0.0775 0.3425 0" rpy="-1.5708 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185307" upper="6.283185307" velocity="3.14" effort="32"/>
  </joint>
  <joint name="joint5" type="revolute">
    <parent link="link4"/><child link="link5"/><origin rpy="1.5708 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.69297" upper="3.141592654" velocity="3.14" effort="32"/>
  </joint>
  <joint name="joint6" type="revolute">
    <parent link="link5"/><child link="link6"/><origin xyz="0.076 0.097 0" rpy="-1.5708 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185307" upper="6.283185307" velocity="3.14" effort="20"/>
  </joint>
  <joint name="joint_eef" type="fixed">
    <parent link="link6"/><child link="link_eef"/>
  </joint>
  <joint name="adapter_fix" type="fixed">
    <parent link="link_eef"/><child link="hand_adapter"/>
  </joint>
  <joint name="hand_mount" type="fixed">
    <parent link="hand_adapter"/><child link="r_mount"/><origin xyz="0 0 0.01" rpy="3.141592654 0 -1.570796327"/>
  </joint>
  <joint name="r_wrist_fixed" type="fixed">
    <parent link="r_mount"/><child link="r_wrist"/><origin xyz="0.00300045 0 -0.02849828" rpy="0 0 1.634e-05"/>
  </joint>
  <joint name="r_thumb_cmc_flex" type="revolute">
    <parent link="r_wrist"/><child link="r_thumb_proximal"/><origin xyz="0.01773442 0.00843769 -0.01589219" rpy="-1.72071819 -1.04500921 2.04334043"/>
    <axis xyz="1 0 0"/><limit lower="-1.187" upper="1.291" velocity="8.587" effort="0.6"/>
  </joint>
  <joint name="r_thumb_cmc_abd" type="revolute">
    <parent link="r_thumb_proximal"/><child link="r_thumb_proximal_abd"/><origin xyz="0.00024788 -0.00053658 -0.01475354" rpy="0.20529159 0.70050823 0.02523756"/>
    <axis xyz="0 1 0"/><limit lower="-1.484" upper="0.698" velocity="11.1" effort="0.6"/>
  </joint>
  <joint name="r_thumb_mcp" type="revolute">
    <parent link="r_thumb_proximal_abd"/><child link="r_thumb_middle"/><origin xyz="-4.201e-05 -2.676e-05 -0.03249564" rpy="0 0.08726646 0.56723201"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="12.86" effort="0.3"/>
  </joint>
  <joint name="r_thumb_ip" type="revolute">
    <parent link="r_thumb_middle"/><child link="r_thumb_distal"/><origin xyz="5e-05 0 -0.035"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="13.5" effort="0.3"/>
  </joint>
  <joint name="r_thumb_tip_fixed" type="fixed">
    <parent link="r_thumb_distal"/><child link="r_thumb_tip"/><origin xyz="0.00044189 -0.00147203 -0.02986717" rpy="-0.04908686 0 0"/>
  </joint>
  <joint name="r_thumb_tip_sensor_frame_fixed" type="fixed">
    <parent link="r_thumb_distal"/><child link="r_thumb_tip_sensor_frame"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="r_index_finger_mcp_flex" type="revolute">
    <parent link="r_wrist"/><child link="r_index_finger_proximal"/><origin xyz="0.02491791 -0.00302554 -0.06920505" rpy="-0.04308939 -0.16931568 0.10089247"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="8.203" effort="2.0"/>
  </joint>
  <joint name="r_index_finger_mcp_abd" type="revolute">
    <parent link="r_index_finger_proximal"/><child link="r_index_finger_proximal_abd"/><origin xyz="0 -0.0012 -0.0145"/>
    <axis xyz="0 1 0"/><limit lower="-0.698" upper="0.698" velocity="8.11" effort="0.2"/>
  </joint>
  <joint name="r_index_finger_pip" type="revolute">
    <parent link="r_index_finger_proximal_abd"/><child link="r_index_finger_middle"/><origin xyz="0 0 -0.0376"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="2.094" velocity="12.86" effort="0.3"/>
  </joint>
  <joint name="r_index_finger_dip" type="revolute">
    <parent link="r_index_finger_middle"/><child link="r_index_finger_distal"/><origin xyz="0 0 -0.0295"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="13.5" effort="0.3"/>
  </joint>
  <joint name="r_index_finger_tip_fixed" type="fixed">
    <parent link="r_index_finger_distal"/><child link="r_index_finger_tip"/><origin xyz="-3.354e-05 0.0001376 -0.02459461" rpy="0.00565316 0 0"/>
  </joint>
  <joint name="r_index_finger_tip_sensor_frame_fixed" type="fixed">
    <parent link="r_index_finger_distal"/><child link="r_index_finger_tip_sensor_frame"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="r_middle_finger_mcp_flex" type="revolute">
    <parent link="r_wrist"/><child link="r_middle_finger_proximal"/><origin xyz="0.00334816 -0.00800305 -0.07384692" rpy="-0.03389005 -0.02139306 -0.00073167"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="8.203" effort="2.0"/>
  </joint>
  <joint name="r_middle_finger_mcp_abd" type="revolute">
    <parent link="r_middle_finger_proximal"/><child link="r_middle_finger_proximal_abd"/><origin xyz="0 -0.0012 -0.0145"/>
    <axis xyz="0 1 0"/><limit lower="-0.698" upper="0.698" velocity="8.11" effort="0.2"/>
  </joint>
  <joint name="r_middle_finger_pip" type="revolute">
    <parent link="r_middle_finger_proximal_abd"/><child link="r_middle_finger_middle"/><origin xyz="0 0 -0.0376"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="2.094" velocity="12.86" effort="0.3"/>
  </joint>
  <joint name="r_middle_finger_dip" type="revolute">
    <parent link="r_middle_finger_middle"/><child link="r_middle_finger_distal"/><origin xyz="0 0 -0.0295"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="13.5" effort="0.3"/>
  </joint>
  <joint name="r_middle_finger_tip_fixed" type="fixed">
    <parent link="r_middle_finger_distal"/><child link="r_middle_finger_tip"/><origin xyz="-3.354e-05 0.0001376 -0.02459461" rpy="0.00565316 0 0"/>
  </joint>
  <joint name="r_middle_finger_tip_sensor_frame_fixed" type="fixed">
    <parent link="r_middle_finger_distal"/><child link="r_middle_finger_tip_sensor_frame"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="r_ring_finger_mcp_flex" type="revolute">
    <parent link="r_wrist"/><child link="r_ring_finger_proximal"/><origin xyz="-0.01761292 -0.00529263 -0.06600701" rpy="-0.01442756 0.10927858 -0.06805718"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="8.203" effort="2.0"/>
  </joint>
  <joint name="r_ring_finger_mcp_abd" type="revolute">
    <parent link="r_ring_finger_proximal"/><child link="r_ring_finger_proximal_abd"/><origin xyz="0 -0.0012 -0.0145"/>
    <axis xyz="0 1 0"/><limit lower="-0.698" upper="0.698" velocity="8.11" effort="0.2"/>
  </joint>
  <joint name="r_ring_finger_pip" type="revolute">
    <parent link="r_ring_finger_proximal_abd"/><child link="r_ring_finger_middle"/><origin xyz="0 0 -0.0376"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="2.094" velocity="12.86" effort="0.3"/>
  </joint>
  <joint name="r_ring_finger_dip" type="revolute">
    <parent link="r_ring_finger_middle"/><child link="r_ring_finger_distal"/><origin xyz="0 0 -0.0295"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="13.5" effort="0.3"/>
  </joint>
  <joint name="r_ring_finger_tip_fixed" type="fixed">
    <parent link="r_ring_finger_distal"/><child link="r_ring_finger_tip"/><origin xyz="-3.354e-05 0.0001376 -0.02459461" rpy="0.00565316 0 0"/>
  </joint>
  <joint name="r_ring_finger_tip_sensor_frame_fixed" type="fixed">
    <parent link="r_ring_finger_distal"/><child link="r_ring_finger_tip_sensor_frame"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="r_pinky_mcp_flex" type="revolute">
    <parent link="r_wrist"/><child link="r_pinky_proximal"/><origin xyz="-0.03553793 -0.00043317 -0.05647954" rpy="-0.02536897 0.21672315 -0.13499843"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="8.203" effort="2.0"/>
  </joint>
  <joint name="r_pinky_mcp_abd" type="revolute">
    <parent link="r_pinky_proximal"/><child link="r_pinky_proximal_abd"/><origin xyz="0 -0.0012 -0.0145"/>
    <axis xyz="0 1 0"/><limit lower="-0.698" upper="0.698" velocity="8.11" effort="0.2"/>
  </joint>
  <joint name="r_pinky_pip" type="revolute">
    <parent link="r_pinky_proximal_abd"/><child link="r_pinky_middle"/><origin xyz="0 0 -0.0336"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="2.094" velocity="12.86" effort="0.3"/>
  </joint>
  <joint name="r_pinky_dip" type="revolute">
    <parent link="r_pinky_middle"/><child link="r_pinky_distal"/><origin xyz="0 0 -0.0275"/>
    <axis xyz="1 0 0"/><limit lower="-1.047" upper="1.57" velocity="13.5" effort="0.3"/>
  </joint>
  <joint name="r_pinky_tip_fixed" type="fixed">
    <parent link="r_pinky_distal"/><child link="r_pinky_tip"/><origin xyz="-3.354e-05 -0.00049506 -0.02459001" rpy="-0.02007129 0 0"/>
  </joint>
  <joint name="r_pinky_tip_sensor_frame_fixed" type="fixed">
    <parent link="r_pinky_distal"/><child link="r_pinky_tip_sensor_frame"/><origin xyz="0 0 0"/>
  </joint>
  <joint name="r_wrist_imu_frame_fixed" type="fixed">
    <parent link="r_wrist"/><child link="r_wrist_imu_frame"/><origin xyz="-0.01321136 -0.00915809 -0.03080595" rpy="-1.52191579 -1.52965191 2.80450036"/>
  </joint>
</robot>
