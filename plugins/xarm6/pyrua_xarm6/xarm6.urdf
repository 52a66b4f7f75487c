<?xml version="1.0"?>
<!-- Joints and masses are figures from xArm-Developer/xarm_ros 0b5118e. The shapes are our own; the collision shapes enclose the parts. -->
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
  <link name="xarm_gripper_base_link">
    <inertial><origin xyz="-0.00065489 -0.0018497 0.048028"/><mass value="0.54156"/><inertia ixx="0.00047106" ixy="3.93e-07" ixz="2.654e-06" iyy="0.00033072" iyz="-1.0975e-05" izz="0.00025642"/></inertial>
    <visual><origin xyz="0 0 0.0017"/><geometry><cylinder radius="0.0398" length="0.0135"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-1e-05 0 0.0566"/><geometry><box size="0.065 0.1096 0.0965"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.0017"/><geometry><cylinder radius="0.0398" length="0.0135"/></geometry></collision>
    <collision><origin xyz="-1e-05 0 0.0566"/><geometry><box size="0.065 0.1096 0.0965"/></geometry></collision>
  </link>
  <link name="left_outer_knuckle">
    <inertial><origin xyz="0 0.021559 0.015181"/><mass value="0.033618"/><inertia ixx="1.9111e-05" ixy="0" ixz="0" iyy="6.626e-06" iyz="-7.301e-06" izz="1.3185e-05"/></inertial>
    <visual><origin xyz="0 0.03937 0.0321" rpy="0.5236 0 0"/><geometry><box size="0.0119 0.0152 0.0331"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.01421 -0.00091"/><geometry><box size="0.0119 0.0235 0.0136"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01809 0.00939" rpy="0.5236 0 0"/><geometry><box size="0.0119 0.0514 0.0145"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0.03937 0.0321" rpy="0.5236 0 0"/><geometry><box size="0.0119 0.0152 0.0331"/></geometry></collision>
    <collision><origin xyz="0 -0.01421 -0.00091"/><geometry><box size="0.0119 0.0235 0.0136"/></geometry></collision>
    <collision><origin xyz="0 0.01809 0.00939" rpy="0.5236 0 0"/><geometry><box size="0.0119 0.0514 0.0145"/></geometry></collision>
  </link>
  <link name="left_finger">
    <inertial><origin xyz="0 -0.016413 0.029258"/><mass value="0.048304"/><inertia ixx="1.7493e-05" ixy="0" ixz="0" iyy="1.7225e-05" iyz="4.643e-06" izz="5.147e-06"/></inertial>
    <visual><origin xyz="0 -0.02246 0.04059"/><geometry><box size="0.0321 0.0072 0.0409"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.01531 0.03659"/><geometry><box size="0.0161 0.0073 0.0329"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.01194 0.00346"/><geometry><box size="0.0161 0.0074 0.0074"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.00117 0.0006"/><geometry><box size="0.0203 0.0143 0.0131"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.01039 0.01039"/><geometry><box size="0.0161 0.0236 0.0066"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.01458 0.01691"/><geometry><box size="0.0161 0.0189 0.0066"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 -0.02246 0.04059"/><geometry><box size="0.0321 0.0072 0.0409"/></geometry></collision>
    <collision><origin xyz="0 -0.01531 0.03659"/><geometry><box size="0.0161 0.0073 0.0329"/></geometry></collision>
    <collision><origin xyz="0 -0.01194 0.00346"/><geometry><box size="0.0161 0.0074 0.0074"/></geometry></collision>
    <collision><origin xyz="0 -0.00117 0.0006"/><geometry><box size="0.0203 0.0143 0.0131"/></geometry></collision>
    <collision><origin xyz="0 -0.01039 0.01039"/><geometry><box size="0.0161 0.0236 0.0066"/></geometry></collision>
    <collision><origin xyz="0 -0.01458 0.01691"/><geometry><box size="0.0161 0.0189 0.0066"/></geometry></collision>
  </link>
  <link name="left_inner_knuckle">
    <inertial><origin xyz="1.866e-06 0.022047 0.026133"/><mass value="0.023013"/><inertia ixx="6.095e-06" ixy="0" ixz="0" iyy="6.02e-06" iyz="-2.753e-06" izz="5.079e-06"/></inertial>
    <visual><origin xyz="-0.01175 0.00711 0.00841" rpy="0.87266 0 0"/><geometry><box size="0.0036 0.0341 0.0122"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01175 0.00711 0.00841" rpy="0.87266 0 0"/><geometry><box size="0.0036 0.0341 0.0122"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00781 0.02836 0.03363" rpy="0.87266 0 0"/><geometry><box size="0.0126 0.0341 0.0122"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.00765 0.02836 0.03363" rpy="0.87266 0 0"/><geometry><box size="0.0129 0.0341 0.0122"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00016 0.02063 0.02446" rpy="0.87266 0 0"/><geometry><box size="0.0029 0.0061 0.0121"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="-0.01175 0.00711 0.00841" rpy="0.87266 0 0"/><geometry><box size="0.0036 0.0341 0.0122"/></geometry></collision>
    <collision><origin xyz="0.01175 0.00711 0.00841" rpy="0.87266 0 0"/><geometry><box size="0.0036 0.0341 0.0122"/></geometry></collision>
    <collision><origin xyz="0.00781 0.02836 0.03363" rpy="0.87266 0 0"/><geometry><box size="0.0126 0.0341 0.0122"/></geometry></collision>
    <collision><origin xyz="-0.00765 0.02836 0.03363" rpy="0.87266 0 0"/><geometry><box size="0.0129 0.0341 0.0122"/></geometry></collision>
    <collision><origin xyz="0.00016 0.02063 0.02446" rpy="0.87266 0 0"/><geometry><box size="0.0029 0.0061 0.0121"/></geometry></collision>
  </link>
  <link name="right_outer_knuckle">
    <inertial><origin xyz="0 -0.021559 0.015181"/><mass value="0.033618"/><inertia ixx="1.9111e-05" ixy="0" ixz="0" iyy="6.626e-06" iyz="7.301e-06" izz="1.3185e-05"/></inertial>
    <visual><origin xyz="0 -0.03937 0.0321" rpy="1.0472 0 0"/><geometry><box size="0.0119 0.0331 0.0152"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.01809 0.00939" rpy="1.0472 0 0"/><geometry><box size="0.0119 0.0145 0.0514"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01421 -0.00091"/><geometry><box size="0.0119 0.0235 0.0136"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 -0.03937 0.0321" rpy="1.0472 0 0"/><geometry><box size="0.0119 0.0331 0.0152"/></geometry></collision>
    <collision><origin xyz="0 -0.01809 0.00939" rpy="1.0472 0 0"/><geometry><box size="0.0119 0.0145 0.0514"/></geometry></collision>
    <collision><origin xyz="0 0.01421 -0.00091"/><geometry><box size="0.0119 0.0235 0.0136"/></geometry></collision>
  </link>
  <link name="right_finger">
    <inertial><origin xyz="0 0.016413 0.029258"/><mass value="0.048304"/><inertia ixx="1.7493e-05" ixy="0" ixz="0" iyy="1.7225e-05" iyz="-4.643e-06" izz="5.147e-06"/></inertial>
    <visual><origin xyz="0 0.01532 0.03659"/><geometry><box size="0.0161 0.0073 0.0329"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.02247 0.04059"/><geometry><box size="0.0321 0.0071 0.0409"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.00802 0.00802"/><geometry><box size="0.0161 0.0219 0.0049"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.01298 0.01531"/><geometry><box size="0.0161 0.0221 0.0098"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.00134 -0.00016"/><geometry><box size="0.0203 0.0146 0.0116"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.01135 0.00286"/><geometry><box size="0.0161 0.0056 0.0056"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 0.01532 0.03659"/><geometry><box size="0.0161 0.0073 0.0329"/></geometry></collision>
    <collision><origin xyz="0 0.02247 0.04059"/><geometry><box size="0.0321 0.0071 0.0409"/></geometry></collision>
    <collision><origin xyz="0 0.00802 0.00802"/><geometry><box size="0.0161 0.0219 0.0049"/></geometry></collision>
    <collision><origin xyz="0 0.01298 0.01531"/><geometry><box size="0.0161 0.0221 0.0098"/></geometry></collision>
    <collision><origin xyz="0 0.00134 -0.00016"/><geometry><box size="0.0203 0.0146 0.0116"/></geometry></collision>
    <collision><origin xyz="0 0.01135 0.00286"/><geometry><box size="0.0161 0.0056 0.0056"/></geometry></collision>
  </link>
  <link name="right_inner_knuckle">
    <inertial><origin xyz="1.866e-06 -0.022047 0.026133"/><mass value="0.023013"/><inertia ixx="6.095e-06" ixy="0" ixz="0" iyy="6.02e-06" iyz="2.753e-06" izz="5.078e-06"/></inertial>
    <visual><origin xyz="0.01175 -0.00711 0.00841" rpy="0.69813 0 0"/><geometry><box size="0.0036 0.0122 0.0341"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.00781 -0.02836 0.03363" rpy="0.69813 0 0"/><geometry><box size="0.0126 0.0122 0.0341"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.01175 -0.00711 0.00841" rpy="0.69813 0 0"/><geometry><box size="0.0036 0.0122 0.0341"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.00016 -0.02063 0.02446" rpy="0.69813 0 0"/><geometry><box size="0.0029 0.0121 0.0061"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00765 -0.02836 0.03363" rpy="0.69813 0 0"/><geometry><box size="0.0129 0.0122 0.0341"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.01175 -0.00711 0.00841" rpy="0.69813 0 0"/><geometry><box size="0.0036 0.0122 0.0341"/></geometry></collision>
    <collision><origin xyz="-0.00781 -0.02836 0.03363" rpy="0.69813 0 0"/><geometry><box size="0.0126 0.0122 0.0341"/></geometry></collision>
    <collision><origin xyz="-0.01175 -0.00711 0.00841" rpy="0.69813 0 0"/><geometry><box size="0.0036 0.0122 0.0341"/></geometry></collision>
    <collision><origin xyz="-0.00016 -0.02063 0.02446" rpy="0.69813 0 0"/><geometry><box size="0.0029 0.0121 0.0061"/></geometry></collision>
    <collision><origin xyz="0.00765 -0.02836 0.03363" rpy="0.69813 0 0"/><geometry><box size="0.0129 0.0122 0.0341"/></geometry></collision>
  </link>
  <link name="link_tcp"/>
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
  <joint name="gripper_fix" type="fixed">
    <parent link="link_eef"/><child link="xarm_gripper_base_link"/>
  </joint>
  <joint name="drive_joint" type="revolute">
    <parent link="xarm_gripper_base_link"/><child link="left_outer_knuckle"/><origin xyz="0 0.035 0.059098"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/>
  </joint>
  <joint name="left_finger_joint" type="revolute">
    <parent link="left_outer_knuckle"/><child link="left_finger"/><origin xyz="0 0.035465 0.042039"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/><mimic joint="drive_joint" multiplier="1"/>
  </joint>
  <joint name="left_inner_knuckle_joint" type="revolute">
    <parent link="xarm_gripper_base_link"/><child link="left_inner_knuckle"/><origin xyz="0 0.02 0.074098"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/><mimic joint="drive_joint" multiplier="1"/>
  </joint>
  <joint name="right_outer_knuckle_joint" type="revolute">
    <parent link="xarm_gripper_base_link"/><child link="right_outer_knuckle"/><origin xyz="0 -0.035 0.059098"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/><mimic joint="drive_joint" multiplier="1"/>
  </joint>
  <joint name="right_finger_joint" type="revolute">
    <parent link="right_outer_knuckle"/><child link="right_finger"/><origin xyz="0 -0.035465 0.042039"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/><mimic joint="drive_joint" multiplier="1"/>
  </joint>
  <joint name="right_inner_knuckle_joint" type="revolute">
    <parent link="xarm_gripper_base_link"/><child link="right_inner_knuckle"/><origin xyz="0 -0.02 0.074098"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="0.85" velocity="2" effort="50"/><mimic joint="drive_joint" multiplier="1"/>
  </joint>
  <joint name="joint_tcp" type="fixed">
    <parent link="xarm_gripper_base_link"/><child link="link_tcp"/><origin xyz="0 0 0.172"/>
  </joint>
</robot>
