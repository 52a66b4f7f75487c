<?xml version="1.0"?>
<!-- Joints and torques are figures from robosuite 1.5.2. Masses are the FR3's, from frankarobotics/franka_description 1.0.1. The shapes are our own. Joints 6 and 7 are rated at a speed that robosuite's reach. -->
<robot name="panda">
  <material name="white"><color rgba="0.93 0.93 0.92 1"/></material>
  <material name="silver"><color rgba="0.66 0.68 0.71 1"/></material>
  <material name="graphite"><color rgba="0.27 0.28 0.3 1"/></material>
  <material name="black"><color rgba="0.11 0.11 0.12 1"/></material>
  <link name="base"/>
  <link name="panda_link0">
    <inertial><origin xyz="-0.0172 0.0004 0.0745"/><mass value="2.3966"/><inertia ixx="0.009" ixy="0" ixz="0.002" iyy="0.0115" iyz="0" izz="0.0085"/></inertial>
    <visual><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.07" length="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.07 0 0.025"/><geometry><box size="0.1 0.1 0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.075"/><geometry><cylinder radius="0.062" length="0.05"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0525 0 0.055" rpy="0 1.1384 0"/><geometry><capsule radius="0.035" length="0.0716"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.117"/><geometry><cylinder radius="0.056" length="0.034"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.1375"/><geometry><cylinder radius="0.055" length="0.007"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-0.02175 1e-05 0.10885"/><geometry><cylinder radius="0.0826" length="0.0624"/></geometry></collision>
    <collision><origin xyz="-0.04291 -1e-05 0.00659"/><geometry><cylinder radius="0.1146" length="0.0133"/></geometry></collision>
    <collision><origin xyz="-0.03365 0 0.04544"/><geometry><cylinder radius="0.1017" length="0.0646"/></geometry></collision>
  </link>
  <link name="panda_link1">
    <inertial><origin xyz="4.13e-07 -0.018125 -0.038604"/><mass value="2.9275"/><inertia ixx="0.023927" ixy="1.3318e-05" ixz="-0.00011405" iyy="0.022482" iyz="-0.001995" izz="0.0063501"/></inertial>
    <visual><origin xyz="0 0 -0.161"/><geometry><cylinder radius="0.055" length="0.062"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.0325 -0.075" rpy="0 0.5337 -1.5708"/><geometry><capsule radius="0.049" length="0.1278"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.062 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.054" length="0.024"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.027 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.054" length="0.046"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.002 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.053" length="0.004"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 -0.04263 -0.06662"/><geometry><cylinder radius="0.0582" length="0.031"/></geometry></collision>
    <collision><origin xyz="0 -0.04393 -0.01226" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0694" length="0.0525"/></geometry></collision>
    <collision><origin xyz="0 -0.00362 -0.14942"/><geometry><cylinder radius="0.0587" length="0.0852"/></geometry></collision>
    <collision><origin xyz="0 -0.01394 -0.09446"/><geometry><cylinder radius="0.0594" length="0.0248"/></geometry></collision>
  </link>
  <link name="panda_link2">
    <inertial><origin xyz="0.0031829 -0.074322 0.0088146"/><mass value="2.9355"/><inertia ixx="0.041939" ixy="0.00020257" ixz="0.0040778" iyy="0.025145" iyz="-0.0042252" izz="0.061702"/></inertial>
    <visual><origin xyz="0 -0.159 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.055" length="0.058"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.1915 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.054" length="0.007"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 -0.075 0.0325" rpy="0 1.0371 1.5708"/><geometry><capsule radius="0.049" length="0.1278"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.062"/><geometry><capsule radius="0.054" length="0.024"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.054" length="0.046"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.002"/><geometry><cylinder radius="0.053" length="0.004"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 -0.06762 0.04263" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0582" length="0.031"/></geometry></collision>
    <collision><origin xyz="0 -0.01326 0.04393"/><geometry><capsule radius="0.0694" length="0.0525"/></geometry></collision>
    <collision><origin xyz="0 -0.15042 0.00362" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0587" length="0.0852"/></geometry></collision>
    <collision><origin xyz="0 -0.09546 0.01394" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0594" length="0.0248"/></geometry></collision>
  </link>
  <link name="panda_link3">
    <inertial><origin xyz="0.040702 -0.0048201 -0.028973"/><mass value="2.2449"/><inertia ixx="0.024101" ixy="0.0024047" ixz="-0.0028563" iyy="0.019741" iyz="-0.0021042" izz="0.019044"/></inertial>
    <visual><origin xyz="0 0 -0.0955"/><geometry><cylinder radius="0.055" length="0.051"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0375 0.026 -0.0365" rpy="0 0.9666 0.6062"/><geometry><capsule radius="0.05" length="0.1109"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0825 0.053 0" rpy="0 1.5708 -1.5708"/><geometry><capsule radius="0.054" length="0.006"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0825 0.0285 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.054" length="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0825 0.002 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.053" length="0.004"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.00116 0.00131 -0.08722"/><geometry><capsule radius="0.0585" length="0.0392"/></geometry></collision>
    <collision><origin xyz="0.02604 0.02095 -0.03707" rpy="0 0.69813 0"/><geometry><cylinder radius="0.0662" length="0.0297"/></geometry></collision>
    <collision><origin xyz="0.07576 0.04473 0.00099" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0619" length="0.1327"/></geometry></collision>
  </link>
  <link name="panda_link4">
    <inertial><origin xyz="-0.04591 0.063049 -0.0085188"/><mass value="2.6156"/><inertia ixx="0.03453" ixy="0.013226" ixz="0.010151" iyy="0.028882" iyz="-0.00097628" izz="0.041255"/></inertial>
    <visual><origin xyz="0 0 0.0285"/><geometry><cylinder radius="0.054" length="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.002"/><geometry><cylinder radius="0.053" length="0.004"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.053"/><geometry><capsule radius="0.054" length="0.006"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0438 0.0375 0.026" rpy="0 2.0457 2.4437"/><geometry><capsule radius="0.05" length="0.1137"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0825 0.099 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.053" length="0.038"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0825 0.1215 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.054" length="0.007"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-0.0813 0.0891 0.00134" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0586" length="0.0389"/></geometry></collision>
    <collision><origin xyz="-0.04848 0.03583 0.0274" rpy="-0.87266 -1.5708 0"/><geometry><cylinder radius="0.0735" length="0.0445"/></geometry></collision>
    <collision><origin xyz="-0.00247 -6e-05 0.05585"/><geometry><cylinder radius="0.0575" length="0.1105"/></geometry></collision>
  </link>
  <link name="panda_link5">
    <inertial><origin xyz="-0.001604 0.029254 -0.097297"/><mass value="2.3271"/><inertia ixx="0.05161" ixy="-0.0057152" ixz="-0.0035673" iyy="0.047877" iyz="0.010674" izz="0.016424"/></inertial>
    <visual><origin xyz="0 0 -0.2345"/><geometry><cylinder radius="0.055" length="0.049"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0125 -0.205" rpy="0 0.8961 1.5708"/><geometry><capsule radius="0.04" length="0.032"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.066 -0.135" rpy="0 0.5239 1.5708"/><geometry><capsule radius="0.028" length="0.1039"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.095 -0.045" rpy="0 0.0222 1.5708"/><geometry><capsule radius="0.026" length="0.09"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0825 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.048" length="0.071"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.122 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.036" length="0.008"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.044 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.046" length="0.006"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 0.08212 -0.11022" rpy="0 -0.17453 -1.5708"/><geometry><cylinder radius="0.0352" length="0.1276"/></geometry></collision>
    <collision><origin xyz="0 0.04119 0.00135" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0492" length="0.0509"/></geometry></collision>
    <collision><origin xyz="0 0.09825 -0.00418" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0576" length="0.0634"/></geometry></collision>
    <collision><origin xyz="0 0.00518 -0.22631" rpy="0 -0.34907 -1.5708"/><geometry><capsule radius="0.0598" length="0.0248"/></geometry></collision>
    <collision><origin xyz="0 0.05536 -0.17198" rpy="0 -0.87266 -1.5708"/><geometry><cylinder radius="0.0441" length="0.051"/></geometry></collision>
  </link>
  <link name="panda_link6">
    <inertial><origin xyz="0.059713 -0.041029 -0.010169"/><mass value="1.817"/><inertia ixx="0.0054123" ixy="0.0061935" ixz="0.0014219" iyy="0.014058" iyz="-0.0013141" izz="0.016081"/></inertial>
    <visual><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.046" length="0.06"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.0495"/><geometry><cylinder radius="0.034" length="0.009"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.044 0.005 0.012" rpy="0 1.6609 0.1132"/><geometry><capsule radius="0.03" length="0.0889"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.088 0.013 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.044" length="0.118"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.088 0.076 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.034" length="0.008"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.088 -0.049 0" rpy="0 1.5708 1.5708"/><geometry><cylinder radius="0.043" length="0.006"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.04162 0.01142 0.03612" rpy="-1.5708 -1.2217 0"/><geometry><cylinder radius="0.0226" length="0.1013"/></geometry></collision>
    <collision><origin xyz="0.08076 0.01536 -0.0011" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0514" length="0.1332"/></geometry></collision>
    <collision><origin xyz="0.00245 0.00314 0.01953" rpy="0 0 0.87266"/><geometry><cylinder radius="0.0519" length="0.0749"/></geometry></collision>
    <collision><origin xyz="0.00893 0.05517 0.00901" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0334" length="0.0194"/></geometry></collision>
  </link>
  <link name="panda_link7">
    <inertial><origin xyz="0.0045226 0.0086262 -0.016163"/><mass value="0.62714"/><inertia ixx="0.00021092" ixy="-2.4333e-05" ixz="4.5645e-05" iyy="0.00017719" iyz="8.7441e-05" izz="5.9932e-05"/></inertial>
    <visual><origin xyz="0.0048 0.00481 0.05967"/><geometry><cylinder radius="0.0509" length="0.0154"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0.10345"/><geometry><cylinder radius="0.0316" length="0.0068"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01035 0.01035 0.07013"/><geometry><cylinder radius="0.0587" length="0.0057"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="-0.03446 -0.03439 0.0858" rpy="1.5708 0 2.2689"/><geometry><capsule radius="0.0054" length="0.0028"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00234 0.00234 0.08651"/><geometry><cylinder radius="0.0488" length="0.0272"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.0444 0.04138 0.08603" rpy="0 0 0.69813"/><geometry><box size="0.0555 0.0718 0.0263"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.0048 0.00481 0.05967"/><geometry><cylinder radius="0.0509" length="0.0154"/></geometry></collision>
    <collision><origin xyz="0 0 0.10345"/><geometry><cylinder radius="0.0316" length="0.0068"/></geometry></collision>
    <collision><origin xyz="0.01035 0.01035 0.07013"/><geometry><cylinder radius="0.0587" length="0.0057"/></geometry></collision>
    <collision><origin xyz="-0.03446 -0.03439 0.0858" rpy="1.5708 0 2.2689"/><geometry><capsule radius="0.0054" length="0.0028"/></geometry></collision>
    <collision><origin xyz="0.00234 0.00234 0.08651"/><geometry><cylinder radius="0.0488" length="0.0272"/></geometry></collision>
    <collision><origin xyz="0.0444 0.04138 0.08603" rpy="0 0 0.69813"/><geometry><box size="0.0555 0.0718 0.0263"/></geometry></collision>
  </link>
  <link name="panda_link8"/>
  <link name="panda_hand">
    <inertial><origin xyz="-3.76e-05 0.011913 0.020726"/><mass value="0.6544"/><inertia ixx="0.00186" ixy="0" ixz="0" iyy="0.0003" iyz="-2e-05" izz="0.00174"/></inertial>
    <visual><origin xyz="0 0.02416 0.03918"/><geometry><box size="0.0371 0.0968 0.0537"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.08653 0.03918"/><geometry><box size="0.0486 0.0282 0.0537"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.07409 -0.01813"/><geometry><box size="0.0116 0.0583 0.0157"/></geometry><material name="white"/></visual>
    <visual><origin xyz="1e-05 -0.06406 0.02784"/><geometry><box size="0.0405 0.0798 0.0764"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-2e-05 1e-05 0.00493"/><geometry><cylinder radius="0.0316" length="0.015"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0592 0.00193"/><geometry><box size="0.0573 0.0733 0.0209"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0.02416 0.03918"/><geometry><box size="0.0371 0.0968 0.0537"/></geometry></collision>
    <collision><origin xyz="0 0.08653 0.03918"/><geometry><box size="0.0486 0.0282 0.0537"/></geometry></collision>
    <collision><origin xyz="0 -0.07409 -0.01813"/><geometry><box size="0.0116 0.0583 0.0157"/></geometry></collision>
    <collision><origin xyz="1e-05 -0.06406 0.02784"/><geometry><box size="0.0405 0.0798 0.0764"/></geometry></collision>
    <collision><origin xyz="-2e-05 1e-05 0.00493"/><geometry><cylinder radius="0.0316" length="0.015"/></geometry></collision>
    <collision><origin xyz="0 0.0592 0.00193"/><geometry><box size="0.0573 0.0733 0.0209"/></geometry></collision>
  </link>
  <link name="panda_hand_tcp"/>
  <link name="panda_leftfinger">
    <inertial><origin xyz="0 0.015285 0.021968"/><mass value="0.0291"/><inertia ixx="8.49e-06" ixy="0" ixz="0" iyy="8.53e-06" iyz="-1.06e-06" izz="1.77e-06"/></inertial>
    <visual><origin xyz="0 0.0078 0.04489"/><geometry><box size="0.0182 0.0158 0.0181"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.01441 0.00219"/><geometry><box size="0.0211 0.0239 0.0042"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01795 0.01737"/><geometry><box size="0.0211 0.0148 0.0263"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01339 0.03319"/><geometry><box size="0.0191 0.0108 0.0055"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0.0078 0.04489"/><geometry><box size="0.0182 0.0158 0.0181"/></geometry></collision>
    <collision><origin xyz="0 0.01441 0.00219"/><geometry><box size="0.0211 0.0239 0.0042"/></geometry></collision>
    <collision><origin xyz="0 0.01795 0.01737"/><geometry><box size="0.0211 0.0148 0.0263"/></geometry></collision>
    <collision><origin xyz="0 0.01339 0.03319"/><geometry><box size="0.0191 0.0108 0.0055"/></geometry></collision>
  </link>
  <link name="panda_rightfinger">
    <inertial><origin xyz="0 0.015285 0.021968"/><mass value="0.0291"/><inertia ixx="8.49e-06" ixy="0" ixz="0" iyy="8.53e-06" iyz="-1.06e-06" izz="1.77e-06"/></inertial>
    <visual><origin xyz="0 0.0078 0.04489"/><geometry><box size="0.0182 0.0158 0.0181"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0.01441 0.00219"/><geometry><box size="0.0211 0.0239 0.0042"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01795 0.01737"/><geometry><box size="0.0211 0.0148 0.0263"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.01339 0.03319"/><geometry><box size="0.0191 0.0108 0.0055"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0.0078 0.04489"/><geometry><box size="0.0182 0.0158 0.0181"/></geometry></collision>
    <collision><origin xyz="0 0.01441 0.00219"/><geometry><box size="0.0211 0.0239 0.0042"/></geometry></collision>
    <collision><origin xyz="0 0.01795 0.01737"/><geometry><box size="0.0211 0.0148 0.0263"/></geometry></collision>
    <collision><origin xyz="0 0.01339 0.03319"/><geometry><box size="0.0191 0.0108 0.0055"/></geometry></collision>
  </link>
  <joint name="panda_base_joint" type="fixed">
    <parent link="base"/><child link="panda_link0"/>
  </joint>
  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/><child link="panda_link1"/><origin xyz="0 0 0.333"/>
    <axis xyz="0 0 1"/><limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="80"/>
  </joint>
  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/><child link="panda_link2"/><origin rpy="-1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="80"/>
  </joint>
  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/><child link="panda_link3"/><origin xyz="0 -0.316 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="80"/>
  </joint>
  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/><child link="panda_link4"/><origin xyz="0.0825 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="80"/>
  </joint>
  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/><child link="panda_link5"/><origin xyz="-0.0825 0.384 0" rpy="-1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="80"/>
  </joint>
  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/><child link="panda_link6"/><origin rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.0175" upper="3.7525" velocity="0.65" effort="12"/>
  </joint>
  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/><child link="panda_link7"/><origin xyz="0.088 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.8973" upper="2.8973" velocity="0.65" effort="12"/>
  </joint>
  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/><child link="panda_link8"/><origin xyz="0 0 0.1065"/>
  </joint>
  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/><child link="panda_hand"/><origin rpy="0 0 -0.785890788"/>
  </joint>
  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/><child link="panda_hand_tcp"/><origin xyz="0 0 0.097"/>
  </joint>
  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/><child link="panda_leftfinger"/><origin xyz="0 0 0.0524"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.04" velocity="0.2" effort="20"/>
  </joint>
  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/><child link="panda_rightfinger"/><origin xyz="0 0 0.0524" rpy="0 0 3.141592654"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.04" velocity="0.2" effort="20"/><mimic joint="panda_finger_joint1" multiplier="1"/>
  </joint>
</robot>
