<?xml version="1.0"?>
<!-- Joints and masses are figures from OpenGalaxea/GalaxeaManipSim abe7f51. The shapes are our own; the collision
     shapes enclose the parts, but that of the chassis is an estimate. Each arm_joint8 is from BinceQu/RoboHarness
     b0d335c, with the speed and effort of joint 7. -->
<robot name="r1pro">
  <material name="white"><color rgba="0.93 0.93 0.92 1"/></material>
  <material name="graphite"><color rgba="0.27 0.28 0.3 1"/></material>
  <material name="black"><color rgba="0.11 0.11 0.12 1"/></material>
  <link name="base_link">
    <inertial><origin xyz="-0.049262 -8.8054e-05 0.18255"/><mass value="47.63"/><inertia ixx="1.5812" ixy="-1.0625e-05" ixz="0.053601" iyy="1.4648" iyz="5.705e-06" izz="2.835"/></inertial>
    <visual><origin xyz="0.0545 0 0.255"/><geometry><box size="0.369 0.676 0.21"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.2 0 0.27"/><geometry><box size="0.14 0.56 0.24"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.3335 0 0.27"/><geometry><box size="0.127 0.38 0.24"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.02 0 0.09"/><geometry><box size="0.44 0.42 0.12"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.14 0 0.385"/><geometry><box size="0.32 0.3 0.05"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0.0545 0 0.255"/><geometry><box size="0.369 0.676 0.21"/></geometry></collision>
    <collision><origin xyz="-0.2 0 0.27"/><geometry><box size="0.14 0.56 0.24"/></geometry></collision>
    <collision><origin xyz="-0.3335 0 0.27"/><geometry><box size="0.127 0.38 0.24"/></geometry></collision>
    <collision><origin xyz="-0.02 0 0.09"/><geometry><box size="0.44 0.42 0.12"/></geometry></collision>
    <collision><origin xyz="-0.14 0 0.385"/><geometry><box size="0.32 0.3 0.05"/></geometry></collision>
  </link>
  <link name="steer_motor_link1">
    <inertial><origin xyz="7.717e-06 -0.004623 -0.049428"/><mass value="1.5"/><inertia ixx="0.00022164" ixy="-4e-09" ixz="3e-09" iyy="0.00032908" iyz="-7.6e-08" izz="0.00015872"/></inertial>
    <visual><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 -0.02564"/><geometry><box size="0.0801 0.0801 0.0628"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.03342 -0.09605"/><geometry><box size="0.095 0.0132 0.0782"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0.03385 -0.09605"/><geometry><box size="0.095 0.0124 0.0782"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02564"/><geometry><box size="0.0801 0.0801 0.0628"/></geometry></collision>
    <collision><origin xyz="0 -0.03342 -0.09605"/><geometry><box size="0.095 0.0132 0.0782"/></geometry></collision>
    <collision><origin xyz="0 0.03385 -0.09605"/><geometry><box size="0.095 0.0124 0.0782"/></geometry></collision>
  </link>
  <link name="wheel_motor_link1">
    <inertial><origin xyz="0 0 -1e-09"/><mass value="1.5"/><inertia ixx="0.0012628" ixy="0" ixz="6e-09" iyy="0.0020893" iyz="1e-09" izz="0.0012628"/></inertial>
    <visual><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry><material name="black"/></visual>
    <collision><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry></collision>
  </link>
  <link name="steer_motor_link2">
    <inertial><origin xyz="6.044e-06 0.00010023 -0.052223"/><mass value="1.5"/><inertia ixx="0.0002535" ixy="-5e-09" ixz="6e-09" iyy="0.00037037" iyz="-2.92e-07" izz="0.000163"/></inertial>
    <visual><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 -0.02566"/><geometry><box size="0.0801 0.0801 0.0628"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.03342 -0.09606"/><geometry><box size="0.095 0.0132 0.0782"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0.03385 -0.09606"/><geometry><box size="0.095 0.0124 0.0782"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02566"/><geometry><box size="0.0801 0.0801 0.0628"/></geometry></collision>
    <collision><origin xyz="0 -0.03342 -0.09606"/><geometry><box size="0.095 0.0132 0.0782"/></geometry></collision>
    <collision><origin xyz="0 0.03385 -0.09606"/><geometry><box size="0.095 0.0124 0.0782"/></geometry></collision>
  </link>
  <link name="wheel_motor_link2">
    <inertial><origin xyz="0 0 -1e-09"/><mass value="1.5"/><inertia ixx="0.0012628" ixy="0" ixz="6e-09" iyy="0.0020893" iyz="1e-09" izz="0.0012628"/></inertial>
    <visual><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry><material name="black"/></visual>
    <collision><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry></collision>
  </link>
  <link name="steer_motor_link3">
    <inertial><origin xyz="-6.029e-06 -0.00010167 -0.052221"/><mass value="1.5"/><inertia ixx="0.0002535" ixy="-5e-09" ixz="-4e-09" iyy="0.00037036" iyz="2.92e-07" izz="0.000163"/></inertial>
    <visual><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.03385 -0.09608"/><geometry><box size="0.095 0.0124 0.0781"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0.03343 -0.09608"/><geometry><box size="0.095 0.0132 0.0781"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 -0.02765"/><geometry><box size="0.0801 0.0801 0.0589"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.00374"/><geometry><cylinder radius="0.0141" length="0.004"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.01485"/><geometry><cylinder radius="0.0206" length="0.0184"/></geometry></collision>
    <collision><origin xyz="0 -0.03385 -0.09608"/><geometry><box size="0.095 0.0124 0.0781"/></geometry></collision>
    <collision><origin xyz="0 0.03343 -0.09608"/><geometry><box size="0.095 0.0132 0.0781"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02765"/><geometry><box size="0.0801 0.0801 0.0589"/></geometry></collision>
    <collision><origin xyz="0 0 0.00374"/><geometry><cylinder radius="0.0141" length="0.004"/></geometry></collision>
  </link>
  <link name="wheel_motor_link3">
    <inertial><origin xyz="-2e-09 0 0"/><mass value="1.5"/><inertia ixx="0.0012628" ixy="0" ixz="6e-09" iyy="0.0020893" iyz="1e-09" izz="0.0012628"/></inertial>
    <visual><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry><material name="black"/></visual>
    <collision><origin rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0701" length="0.0555"/></geometry></collision>
  </link>
  <link name="torso_link1">
    <inertial><origin xyz="0.00065636 0.0032244 0.23142"/><mass value="5.72"/><inertia ixx="0.10931" ixy="7.789e-06" ixz="-0.00017473" iyy="0.10736" iyz="0.00013778" izz="0.0081222"/></inertial>
    <visual><origin xyz="0 0 0.23991"/><geometry><box size="0.0721 0.1211 0.1955"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.39486" rpy="-1.5708 -0.87266 0"/><geometry><cylinder radius="0.0677" length="0.1221"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.0001" rpy="-1.5708 -0.69813 0"/><geometry><cylinder radius="0.0627" length="0.1771"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.09653"/><geometry><box size="0.0735 0.168 0.0915"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.23991"/><geometry><box size="0.0721 0.1211 0.1955"/></geometry></collision>
    <collision><origin xyz="0 0 0.39486" rpy="-1.5708 -0.87266 0"/><geometry><cylinder radius="0.0677" length="0.1221"/></geometry></collision>
    <collision><origin xyz="0 0 0.0001" rpy="-1.5708 -0.69813 0"/><geometry><cylinder radius="0.0627" length="0.1771"/></geometry></collision>
    <collision><origin xyz="0 0 0.09653"/><geometry><box size="0.0735 0.168 0.0915"/></geometry></collision>
  </link>
  <link name="torso_link2">
    <inertial><origin xyz="0.0052517 0.014411 0.15711"/><mass value="3.5"/><inertia ixx="0.026081" ixy="-3.34e-07" ixz="0.00024541" iyy="0.027574" iyz="4.23e-07" izz="0.0018515"/></inertial>
    <visual><origin xyz="0 0.07745 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0663" length="0.0283"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.07738 0.3" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0658" length="0.0284"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.07746 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0642" length="0.0283"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.07682 0.3" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0663" length="0.0295"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.01575 0.0738 0.08917" rpy="0 0 0"/><geometry><box size="0.0937 0.021 0.1338"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.00016 0.0711 0.21705" rpy="0 0 0"/><geometry><box size="0.1255 0.0263 0.1262"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.01081 -0.07375 0.08519" rpy="0 0 0"/><geometry><box size="0.1035 0.0207 0.1417"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.00074 -0.0713 0.21613" rpy="0 0 0"/><geometry><box size="0.1266 0.0266 0.1244"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.01002 -1e-05 0.19335" rpy="0 0.34907 0"/><geometry><box size="0.1118 0.1161 0.0394"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0.07745 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0663" length="0.0283"/></geometry></collision>
    <collision><origin xyz="0 0.07738 0.3" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0658" length="0.0284"/></geometry></collision>
    <collision><origin xyz="0 -0.07746 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0642" length="0.0283"/></geometry></collision>
    <collision><origin xyz="0 -0.07682 0.3" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0663" length="0.0295"/></geometry></collision>
    <collision><origin xyz="0.01575 0.0738 0.08917" rpy="0 0 0"/><geometry><box size="0.0937 0.021 0.1338"/></geometry></collision>
    <collision><origin xyz="-0.00016 0.0711 0.21705" rpy="0 0 0"/><geometry><box size="0.1255 0.0263 0.1262"/></geometry></collision>
    <collision><origin xyz="0.01081 -0.07375 0.08519" rpy="0 0 0"/><geometry><box size="0.1035 0.0207 0.1417"/></geometry></collision>
    <collision><origin xyz="-0.00074 -0.0713 0.21613" rpy="0 0 0"/><geometry><box size="0.1266 0.0266 0.1244"/></geometry></collision>
    <collision><origin xyz="0.01002 -1e-05 0.19335" rpy="0 0.34907 0"/><geometry><box size="0.1118 0.1161 0.0394"/></geometry></collision>
  </link>
  <link name="torso_link3">
    <inertial><origin xyz="-9.83e-07 -0.0055146 0.020182"/><mass value="3.4"/><inertia ixx="0.0016099" ixy="3.59e-07" ixz="2.55e-07" iyy="0.0023011" iyz="1.367e-05" izz="0.0017027"/></inertial>
    <visual><origin xyz="0 -0.0001 0.09338"/><geometry><cylinder radius="0.0631" length="0.0628"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.005 0.00125" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0638" length="0.1319"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.05827"/><geometry><box size="0.0701 0.1219 0.0076"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 -0.0001 0.09338"/><geometry><cylinder radius="0.0631" length="0.0628"/></geometry></collision>
    <collision><origin xyz="0 -0.005 0.00125" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0638" length="0.1319"/></geometry></collision>
    <collision><origin xyz="0 0 0.05827"/><geometry><box size="0.0701 0.1219 0.0076"/></geometry></collision>
  </link>
  <link name="torso_link4">
    <inertial><origin xyz="0.0049601 -1.2497e-05 0.21237"/><mass value="5"/><inertia ixx="0.026836" ixy="1.3048e-05" ixz="-0.00014074" iyy="0.013023" iyz="4.66e-07" izz="0.021541"/></inertial>
    <visual><origin xyz="0.00599 0.09856 0.27821" rpy="-0.12719 -0.0295 0.01035"/><geometry><box size="0.1314 0.1602 0.2062"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.00599 -0.09856 0.27821" rpy="0.12719 -0.0295 -0.01035"/><geometry><box size="0.1314 0.1602 0.2062"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.02779 0.07651 0.08322" rpy="-0.39608 0.85107 -0.91336"/><geometry><box size="0.143 0.0747 0.1209"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.02779 -0.07651 0.08322" rpy="0.39608 0.85107 0.91336"/><geometry><box size="0.143 0.0747 0.1209"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.01324 0.04064 0.10981" rpy="-0.56518 -0.13009 0.14944"/><geometry><box size="0.0898 0.1372 0.1667"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.01324 -0.04064 0.10981" rpy="0.56518 -0.13009 -0.14944"/><geometry><box size="0.0898 0.1372 0.1667"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.06569 0.03029 0.05332" rpy="0.14816 0.24091 0.18928"/><geometry><box size="0.0493 0.0858 0.161"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.06569 -0.03029 0.05332" rpy="-0.14816 0.24091 -0.18928"/><geometry><box size="0.0493 0.0858 0.161"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.03606 0.10499 0.25682" rpy="-0.11737 -0.09097 -0.38731"/><geometry><box size="0.0891 0.0892 0.2082"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.03606 -0.10499 0.25682" rpy="0.11737 -0.09097 0.38731"/><geometry><box size="0.0891 0.0892 0.2082"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.05772 0.01515 0.24641" rpy="0.02622 -0.04072 -0.00649"/><geometry><box size="0.0655 0.1518 0.2622"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.05772 -0.01515 0.24641" rpy="-0.02622 -0.04072 0.00649"/><geometry><box size="0.0655 0.1518 0.2622"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.01315 0.04828 0.35508" rpy="-0.15347 0.3669 -0.10367"/><geometry><box size="0.1199 0.1155 0.1154"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.01315 -0.04828 0.35508" rpy="0.15347 0.3669 0.10367"/><geometry><box size="0.1199 0.1155 0.1154"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.01933 0.03593 0.24068" rpy="0.06928 0.14482 0.0204"/><geometry><box size="0.0924 0.2149 0.281"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.01933 -0.03593 0.24068" rpy="-0.06928 0.14482 -0.0204"/><geometry><box size="0.0924 0.2149 0.281"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.06364 0.05748 0.23228" rpy="-0.2056 -0.09389 0.25303"/><geometry><box size="0.0997 0.1681 0.2399"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.06364 -0.05748 0.23228" rpy="0.2056 -0.09389 -0.25303"/><geometry><box size="0.0997 0.1681 0.2399"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0.00599 0.09856 0.27821" rpy="-0.12719 -0.0295 0.01035"/><geometry><box size="0.1314 0.1602 0.2062"/></geometry></collision>
    <collision><origin xyz="0.00599 -0.09856 0.27821" rpy="0.12719 -0.0295 -0.01035"/><geometry><box size="0.1314 0.1602 0.2062"/></geometry></collision>
    <collision><origin xyz="0.02779 0.07651 0.08322" rpy="-0.39608 0.85107 -0.91336"/><geometry><box size="0.143 0.0747 0.1209"/></geometry></collision>
    <collision><origin xyz="0.02779 -0.07651 0.08322" rpy="0.39608 0.85107 0.91336"/><geometry><box size="0.143 0.0747 0.1209"/></geometry></collision>
    <collision><origin xyz="-0.01324 0.04064 0.10981" rpy="-0.56518 -0.13009 0.14944"/><geometry><box size="0.0898 0.1372 0.1667"/></geometry></collision>
    <collision><origin xyz="-0.01324 -0.04064 0.10981" rpy="0.56518 -0.13009 -0.14944"/><geometry><box size="0.0898 0.1372 0.1667"/></geometry></collision>
    <collision><origin xyz="0.06569 0.03029 0.05332" rpy="0.14816 0.24091 0.18928"/><geometry><box size="0.0493 0.0858 0.161"/></geometry></collision>
    <collision><origin xyz="0.06569 -0.03029 0.05332" rpy="-0.14816 0.24091 -0.18928"/><geometry><box size="0.0493 0.0858 0.161"/></geometry></collision>
    <collision><origin xyz="-0.03606 0.10499 0.25682" rpy="-0.11737 -0.09097 -0.38731"/><geometry><box size="0.0891 0.0892 0.2082"/></geometry></collision>
    <collision><origin xyz="-0.03606 -0.10499 0.25682" rpy="0.11737 -0.09097 0.38731"/><geometry><box size="0.0891 0.0892 0.2082"/></geometry></collision>
    <collision><origin xyz="-0.05772 0.01515 0.24641" rpy="0.02622 -0.04072 -0.00649"/><geometry><box size="0.0655 0.1518 0.2622"/></geometry></collision>
    <collision><origin xyz="-0.05772 -0.01515 0.24641" rpy="-0.02622 -0.04072 0.00649"/><geometry><box size="0.0655 0.1518 0.2622"/></geometry></collision>
    <collision><origin xyz="-0.01315 0.04828 0.35508" rpy="-0.15347 0.3669 -0.10367"/><geometry><box size="0.1199 0.1155 0.1154"/></geometry></collision>
    <collision><origin xyz="-0.01315 -0.04828 0.35508" rpy="0.15347 0.3669 0.10367"/><geometry><box size="0.1199 0.1155 0.1154"/></geometry></collision>
    <collision><origin xyz="0.01933 0.03593 0.24068" rpy="0.06928 0.14482 0.0204"/><geometry><box size="0.0924 0.2149 0.281"/></geometry></collision>
    <collision><origin xyz="0.01933 -0.03593 0.24068" rpy="-0.06928 0.14482 -0.0204"/><geometry><box size="0.0924 0.2149 0.281"/></geometry></collision>
    <collision><origin xyz="0.06364 0.05748 0.23228" rpy="-0.2056 -0.09389 0.25303"/><geometry><box size="0.0997 0.1681 0.2399"/></geometry></collision>
    <collision><origin xyz="0.06364 -0.05748 0.23228" rpy="0.2056 -0.09389 -0.25303"/><geometry><box size="0.0997 0.1681 0.2399"/></geometry></collision>
  </link>
  <link name="zed_link">
    <inertial><origin xyz="0.060004 0.015906 -0.068413"/><mass value="2.05"/><inertia ixx="0.010375" ixy="1.9e-07" ixz="1.3e-08" iyy="0.014618" iyz="0.00028961" izz="0.012229"/></inertial>
    <visual><origin xyz="0.06 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><box size="0.0802 0.1241 0.1103"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.1 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><cylinder radius="0.0621" length="0.1103"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.02 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><cylinder radius="0.0621" length="0.1103"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.06 0.01788 -0.0994" rpy="1.5708 1.39626 1.5708"/><geometry><capsule radius="0.0621" length="0.0802"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.05985 0.08798 -0.04279" rpy="1.74533 0 0"/><geometry><cylinder radius="0.0356" length="0.0379"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.06 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><box size="0.0802 0.1241 0.1103"/></geometry></collision>
    <collision><origin xyz="0.1 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><cylinder radius="0.0621" length="0.1103"/></geometry></collision>
    <collision><origin xyz="0.02 0.00832 -0.04517" rpy="0.17453 0 0"/><geometry><cylinder radius="0.0621" length="0.1103"/></geometry></collision>
    <collision><origin xyz="0.06 0.01788 -0.0994" rpy="1.5708 1.39626 1.5708"/><geometry><capsule radius="0.0621" length="0.0802"/></geometry></collision>
    <collision><origin xyz="0.05985 0.08798 -0.04279" rpy="1.74533 0 0"/><geometry><cylinder radius="0.0356" length="0.0379"/></geometry></collision>
  </link>
  <link name="left_arm_base_link">
    <inertial><origin xyz="0.00026981 0.034587 1.4e-08"/><mass value="1.48"/><inertia ixx="0.0010298" ixy="5.219e-06" ixz="-1.22e-07" iyy="0.0014076" iyz="-4e-09" izz="0.0010201"/></inertial>
    <visual><origin xyz="0.00215 0.00625 0"/><geometry><box size="0.1238 0.0126 0.1281"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0.043 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0576" length="0.0611"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.00215 0.00625 0"/><geometry><box size="0.1238 0.0126 0.1281"/></geometry></collision>
    <collision><origin xyz="0 0.043 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0576" length="0.0611"/></geometry></collision>
  </link>
  <link name="left_arm_link1">
    <inertial><origin xyz="0.00042258 0.074131 7.9156e-05"/><mass value="1.135"/><inertia ixx="0.00061603" ixy="-1.163e-06" ixz="-6.97e-07" iyy="0.00030259" iyz="-6.29e-07" izz="0.00047136"/></inertial>
    <visual><origin xyz="0 0.01481 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0208" length="0.0297"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.00051 0.07854 -1e-05" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0532" length="0.0491"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0.01481 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0208" length="0.0297"/></geometry></collision>
    <collision><origin xyz="0.00051 0.07854 -1e-05" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0532" length="0.0491"/></geometry></collision>
  </link>
  <link name="left_arm_link2">
    <inertial><origin xyz="-0.026826 -0.0040392 -0.031835"/><mass value="0.92"/><inertia ixx="0.00037378" ixy="-7.59e-07" ixz="2.904e-06" iyy="0.00033872" iyz="1.2166e-05" izz="0.00032361"/></inertial>
    <visual><origin xyz="-0.02505 -0.00104 -0.08067"/><geometry><cylinder radius="0.0483" length="0.0252"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.02501 -0.01404 -0.01215" rpy="0.5236 0 0"/><geometry><capsule radius="0.0691" length="0.0286"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.02505 -0.00104 -0.08067"/><geometry><cylinder radius="0.0483" length="0.0252"/></geometry></collision>
    <collision><origin xyz="-0.02501 -0.01404 -0.01215" rpy="0.5236 0 0"/><geometry><capsule radius="0.0691" length="0.0286"/></geometry></collision>
  </link>
  <link name="left_arm_link3">
    <inertial><origin xyz="0.0053849 -0.00086892 -0.1126"/><mass value="1.245"/><inertia ixx="0.00072339" ixy="-3.348e-06" ixz="-0.00012824" iyy="0.00073856" iyz="-8.357e-06" izz="0.00037352"/></inertial>
    <visual><origin xyz="-0.00327 0 -0.18772" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0452" length="0.074"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.00026 1e-05 -0.06964"/><geometry><cylinder radius="0.048" length="0.1829"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.00327 0 -0.18772" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0452" length="0.074"/></geometry></collision>
    <collision><origin xyz="0.00026 1e-05 -0.06964"/><geometry><cylinder radius="0.048" length="0.1829"/></geometry></collision>
  </link>
  <link name="left_arm_link4">
    <inertial><origin xyz="-0.0011018 -0.036243 -0.042164"/><mass value="0.827"/><inertia ixx="0.00013884" ixy="7.8e-08" ixz="3.593e-06" iyy="0.00019751" iyz="1.423e-06" izz="0.00010229"/></inertial>
    <visual><origin xyz="-0.00051 -0.0351 -0.09342"/><geometry><cylinder radius="0.0443" length="0.0422"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.00011 -0.03506 -0.02047"/><geometry><capsule radius="0.0559" length="0.036"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.00051 -0.0351 -0.09342"/><geometry><cylinder radius="0.0443" length="0.0422"/></geometry></collision>
    <collision><origin xyz="-0.00011 -0.03506 -0.02047"/><geometry><capsule radius="0.0559" length="0.036"/></geometry></collision>
  </link>
  <link name="left_arm_link5">
    <inertial><origin xyz="3.79e-07 -0.0028035 -0.062981"/><mass value="0.939"/><inertia ixx="0.00070496" ixy="1.4e-08" ixz="-3e-09" iyy="0.00067006" iyz="-5.1951e-05" izz="0.00032998"/></inertial>
    <visual><origin xyz="0 -0.0357 -0.15224" rpy="-1.5708 -1.2217 0"/><geometry><cylinder radius="0.0344" length="0.0123"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.00818"/><geometry><cylinder radius="0.0251" length="0.0437"/></geometry><material name="white"/></visual>
    <visual><origin xyz="3e-05 -0.00078 -0.03567"/><geometry><cylinder radius="0.0416" length="0.0442"/></geometry><material name="white"/></visual>
    <visual><origin xyz="1e-05 -0.03488 -0.09115" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0412" length="0.0139"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.00499 -0.09056"/><geometry><cylinder radius="0.0435" length="0.0658"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 -0.0357 -0.15224" rpy="-1.5708 -1.2217 0"/><geometry><cylinder radius="0.0344" length="0.0123"/></geometry></collision>
    <collision><origin xyz="0 0 0.00818"/><geometry><cylinder radius="0.0251" length="0.0437"/></geometry></collision>
    <collision><origin xyz="3e-05 -0.00078 -0.03567"/><geometry><cylinder radius="0.0416" length="0.0442"/></geometry></collision>
    <collision><origin xyz="1e-05 -0.03488 -0.09115" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0412" length="0.0139"/></geometry></collision>
    <collision><origin xyz="0 0.00499 -0.09056"/><geometry><cylinder radius="0.0435" length="0.0658"/></geometry></collision>
  </link>
  <link name="left_arm_link6">
    <inertial><origin xyz="0.0017919 0.027487 0.00025471"/><mass value="0.527"/><inertia ixx="8.5442e-05" ixy="-1.54e-07" ixz="8.38e-07" iyy="8.1186e-05" iyz="-2.2e-08" izz="8.2736e-05"/></inertial>
    <visual><origin xyz="0.00079 0.02801 1e-05" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0407" length="0.01"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.00079 0.02801 1e-05" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0407" length="0.01"/></geometry></collision>
  </link>
  <link name="left_arm_link7">
    <inertial><origin xyz="-0.022945 8.4e-07 -0.056525"/><mass value="0.185"/><inertia ixx="4.2564e-05" ixy="-2e-09" ixz="-6.937e-06" iyy="4.5515e-05" iyz="-2e-09" izz="4.7946e-05"/></inertial>
    <visual><origin xyz="0.00283 0 -0.03329" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0244" length="0.0084"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.00525 0 -0.00398" rpy="1.5708 -0.5236 1.5708"/><geometry><cylinder radius="0.0271" length="0.0106"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.0295 0 -0.08844"/><geometry><cylinder radius="0.0191" length="0.0062"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.0295 0 -0.07025"/><geometry><cylinder radius="0.0287" length="0.0304"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.02933 0 -0.05056" rpy="0 0 0.69813"/><geometry><cylinder radius="0.0303" length="0.0092"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.00072 0 -0.05056" rpy="-1.5708 -1.2217 0"/><geometry><capsule radius="0.0067" length="0.0313"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.00283 0 -0.03329" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0244" length="0.0084"/></geometry></collision>
    <collision><origin xyz="0.00525 0 -0.00398" rpy="1.5708 -0.5236 1.5708"/><geometry><cylinder radius="0.0271" length="0.0106"/></geometry></collision>
    <collision><origin xyz="-0.0295 0 -0.08844"/><geometry><cylinder radius="0.0191" length="0.0062"/></geometry></collision>
    <collision><origin xyz="-0.0295 0 -0.07025"/><geometry><cylinder radius="0.0287" length="0.0304"/></geometry></collision>
    <collision><origin xyz="-0.02933 0 -0.05056" rpy="0 0 0.69813"/><geometry><cylinder radius="0.0303" length="0.0092"/></geometry></collision>
    <collision><origin xyz="-0.00072 0 -0.05056" rpy="-1.5708 -1.2217 0"/><geometry><capsule radius="0.0067" length="0.0313"/></geometry></collision>
  </link>
  <link name="left_gripper_link">
    <inertial><origin xyz="-2.26e-07 -5.2e-08 0.031107"/><mass value="0.24625"/><inertia ixx="0.00016511" ixy="9.53e-07" ixz="1e-09" iyy="9.8651e-05" iyz="0" izz="0.00017588"/></inertial>
    <visual><origin xyz="0 0 0.00862"/><geometry><box size="0.0601 0.1084 0.0173"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.04695"/><geometry><cylinder radius="0.0301" length="0.0595"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.00862"/><geometry><box size="0.0601 0.1084 0.0173"/></geometry></collision>
    <collision><origin xyz="0 0 0.04695"/><geometry><cylinder radius="0.0301" length="0.0595"/></geometry></collision>
  </link>
  <link name="left_realsense_link">
    <inertial><origin xyz="0.0058264 -0.02222 -0.017353"/><mass value="0.175"/><inertia ixx="2.3234e-05" ixy="-2.801e-06" ixz="-1.438e-06" iyy="7.012e-06" iyz="-1.267e-06" izz="2.5513e-05"/></inertial>
    <visual><origin xyz="-0.00026 -0.03246 -0.01472"/><geometry><box size="0.0257 0.09 0.0311"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02281 -0.00388 -0.02402"/><geometry><box size="0.0206 0.0306 0.0125"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02243 -0.0027 -0.00543"/><geometry><box size="0.0151 0.0282 0.0248"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.00026 -0.03246 -0.01472"/><geometry><box size="0.0257 0.09 0.0311"/></geometry></collision>
    <collision><origin xyz="0.02281 -0.00388 -0.02402"/><geometry><box size="0.0206 0.0306 0.0125"/></geometry></collision>
    <collision><origin xyz="0.02243 -0.0027 -0.00543"/><geometry><box size="0.0151 0.0282 0.0248"/></geometry></collision>
  </link>
  <link name="left_gripper_finger_link1">
    <inertial><origin xyz="0.0056571 -0.015027 0.01959"/><mass value="0.020196"/><inertia ixx="6.483e-06" ixy="7.4e-08" ixz="-4.5e-08" iyy="5.713e-06" iyz="-4e-07" izz="2.406e-06"/></inertial>
    <visual><origin xyz="0.01254 -0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry><material name="black"/></visual>
    <visual><origin xyz="6e-05 -0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.01629 -0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.01728 -0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.00044 -0.00577 0.00168"/><geometry><box size="0.0227 0.0156 0.017"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.00162 -0.00493 0.02331"/><geometry><box size="0.0251 0.0195 0.0264"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.01254 -0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry></collision>
    <collision><origin xyz="6e-05 -0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry></collision>
    <collision><origin xyz="0.01629 -0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry></collision>
    <collision><origin xyz="0.01728 -0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry></collision>
    <collision><origin xyz="-0.00044 -0.00577 0.00168"/><geometry><box size="0.0227 0.0156 0.017"/></geometry></collision>
    <collision><origin xyz="-0.00162 -0.00493 0.02331"/><geometry><box size="0.0251 0.0195 0.0264"/></geometry></collision>
  </link>
  <link name="left_gripper_finger_link2">
    <inertial><origin xyz="-0.0056573 0.015027 0.01959"/><mass value="0.020196"/><inertia ixx="6.483e-06" ixy="7.4e-08" ixz="4.5e-08" iyy="5.713e-06" iyz="4e-07" izz="2.406e-06"/></inertial>
    <visual><origin xyz="-0.01254 0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-6e-05 0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.01629 0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.01728 0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00029 0.00597 0.00049"/><geometry><box size="0.0224 0.0152 0.0146"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00162 0.00493 0.02213"/><geometry><box size="0.0251 0.0195 0.0288"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-0.01254 0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry></collision>
    <collision><origin xyz="-6e-05 0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry></collision>
    <collision><origin xyz="-0.01629 0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry></collision>
    <collision><origin xyz="-0.01728 0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry></collision>
    <collision><origin xyz="0.00029 0.00597 0.00049"/><geometry><box size="0.0224 0.0152 0.0146"/></geometry></collision>
    <collision><origin xyz="0.00162 0.00493 0.02213"/><geometry><box size="0.0251 0.0195 0.0288"/></geometry></collision>
  </link>
  <link name="right_arm_base_link">
    <inertial><origin xyz="-0.00026981 -0.034587 -3.7e-08"/><mass value="1.48"/><inertia ixx="0.0010298" ixy="5.219e-06" ixz="1.22e-07" iyy="0.0014076" iyz="5e-09" izz="0.0010201"/></inertial>
    <visual><origin xyz="0 -0.043 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0576" length="0.0611"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.00215 -0.00625 0"/><geometry><box size="0.1238 0.0126 0.1281"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 -0.043 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0576" length="0.0611"/></geometry></collision>
    <collision><origin xyz="-0.00215 -0.00625 0"/><geometry><box size="0.1238 0.0126 0.1281"/></geometry></collision>
  </link>
  <link name="right_arm_link1">
    <inertial><origin xyz="-0.00042261 -0.074132 7.8365e-05"/><mass value="1.135"/><inertia ixx="0.00061603" ixy="-1.163e-06" ixz="6.98e-07" iyy="0.00030259" iyz="6.24e-07" izz="0.00047135"/></inertial>
    <visual><origin xyz="-0.00051 -0.07854 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0532" length="0.0491"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 -0.01481 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0208" length="0.0297"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.00051 -0.07854 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0532" length="0.0491"/></geometry></collision>
    <collision><origin xyz="0 -0.01481 0" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.0208" length="0.0297"/></geometry></collision>
  </link>
  <link name="right_arm_link2">
    <inertial><origin xyz="-0.022361 0.0049527 -0.032732"/><mass value="0.92"/><inertia ixx="0.00038179" ixy="2.65e-07" ixz="-3.637e-06" iyy="0.00034188" iyz="-8.441e-06" izz="0.00032895"/></inertial>
    <visual><origin xyz="-0.02399 0.00328 -0.08079"/><geometry><cylinder radius="0.0503" length="0.0255"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.02399 0.01404 -0.01215" rpy="0 -0.5236 -1.5708"/><geometry><capsule radius="0.0691" length="0.0286"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.02399 0.00328 -0.08079"/><geometry><cylinder radius="0.0503" length="0.0255"/></geometry></collision>
    <collision><origin xyz="-0.02399 0.01404 -0.01215" rpy="0 -0.5236 -1.5708"/><geometry><capsule radius="0.0691" length="0.0286"/></geometry></collision>
  </link>
  <link name="right_arm_link3">
    <inertial><origin xyz="0.0053839 -0.00087109 -0.11261"/><mass value="1.245"/><inertia ixx="0.00072336" ixy="-3.363e-06" ixz="-0.00012821" iyy="0.00073854" iyz="-8.375e-06" izz="0.00037348"/></inertial>
    <visual><origin xyz="-0.00327 -1e-05 -0.18772" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0452" length="0.074"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.00026 0 -0.06964"/><geometry><cylinder radius="0.048" length="0.1829"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.00327 -1e-05 -0.18772" rpy="-1.5708 -1.0472 0"/><geometry><cylinder radius="0.0452" length="0.074"/></geometry></collision>
    <collision><origin xyz="0.00026 0 -0.06964"/><geometry><cylinder radius="0.048" length="0.1829"/></geometry></collision>
  </link>
  <link name="right_arm_link4">
    <inertial><origin xyz="-0.00058877 -0.035687 -0.057422"/><mass value="0.827"/><inertia ixx="0.00016157" ixy="7.8e-08" ixz="3.592e-06" iyy="0.00022024" iyz="1.421e-06" izz="0.00012683"/></inertial>
    <visual><origin xyz="-0.00051 -0.03509 -0.09342"/><geometry><cylinder radius="0.0443" length="0.0422"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.00011 -0.03506 -0.02047"/><geometry><capsule radius="0.0559" length="0.036"/></geometry><material name="white"/></visual>
    <collision><origin xyz="-0.00051 -0.03509 -0.09342"/><geometry><cylinder radius="0.0443" length="0.0422"/></geometry></collision>
    <collision><origin xyz="-0.00011 -0.03506 -0.02047"/><geometry><capsule radius="0.0559" length="0.036"/></geometry></collision>
  </link>
  <link name="right_arm_link5">
    <inertial><origin xyz="-2.28e-07 0.0031762 -0.07334"/><mass value="0.63"/><inertia ixx="0.00069134" ixy="1.4e-08" ixz="4e-09" iyy="0.00065644" iyz="5.1952e-05" izz="0.00031157"/></inertial>
    <visual><origin xyz="0 -0.00135 -0.07299"/><geometry><capsule radius="0.0476" length="0.062"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.03572 -0.14866" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.038" length="0.0122"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 -0.00135 -0.07299"/><geometry><capsule radius="0.0476" length="0.062"/></geometry></collision>
    <collision><origin xyz="0 0.03572 -0.14866" rpy="-1.5708 -1.5708 0"/><geometry><cylinder radius="0.038" length="0.0122"/></geometry></collision>
  </link>
  <link name="right_arm_link6">
    <inertial><origin xyz="0.0017914 -0.027486 0.00025485"/><mass value="0.527"/><inertia ixx="8.5442e-05" ixy="1.54e-07" ixz="8.37e-07" iyy="8.1185e-05" iyz="2.2e-08" izz="8.2736e-05"/></inertial>
    <visual><origin xyz="0.00079 -0.02801 1e-05" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0407" length="0.01"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.00079 -0.02801 1e-05" rpy="-1.5708 -1.5708 0"/><geometry><capsule radius="0.0407" length="0.01"/></geometry></collision>
  </link>
  <link name="right_arm_link7">
    <inertial><origin xyz="-0.022945 2.29e-07 -0.056523"/><mass value="0.185"/><inertia ixx="7.8535e-05" ixy="-1e-09" ixz="-2.8712e-05" iyy="9.467e-05" iyz="0" izz="6.1128e-05"/></inertial>
    <visual><origin xyz="0.00283 0 -0.03328" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0244" length="0.0084"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.00525 0 -0.00397" rpy="1.5708 -0.5236 1.5708"/><geometry><cylinder radius="0.0271" length="0.0106"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.0295 0 -0.08844"/><geometry><cylinder radius="0.0191" length="0.0062"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.0295 0 -0.07031"/><geometry><cylinder radius="0.0287" length="0.0302"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.02937 0 -0.05062" rpy="0 0 0.69813"/><geometry><cylinder radius="0.0302" length="0.0093"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.00082 0 -0.05062" rpy="-1.5708 -1.2217 0"/><geometry><capsule radius="0.0068" length="0.0312"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.00283 0 -0.03328" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0244" length="0.0084"/></geometry></collision>
    <collision><origin xyz="0.00525 0 -0.00397" rpy="1.5708 -0.5236 1.5708"/><geometry><cylinder radius="0.0271" length="0.0106"/></geometry></collision>
    <collision><origin xyz="-0.0295 0 -0.08844"/><geometry><cylinder radius="0.0191" length="0.0062"/></geometry></collision>
    <collision><origin xyz="-0.0295 0 -0.07031"/><geometry><cylinder radius="0.0287" length="0.0302"/></geometry></collision>
    <collision><origin xyz="-0.02937 0 -0.05062" rpy="0 0 0.69813"/><geometry><cylinder radius="0.0302" length="0.0093"/></geometry></collision>
    <collision><origin xyz="-0.00082 0 -0.05062" rpy="-1.5708 -1.2217 0"/><geometry><capsule radius="0.0068" length="0.0312"/></geometry></collision>
  </link>
  <link name="right_gripper_link">
    <inertial><origin xyz="-2.26e-07 -5.2e-08 0.031107"/><mass value="0.24625"/><inertia ixx="0.00016511" ixy="9.53e-07" ixz="1e-09" iyy="9.8651e-05" iyz="0" izz="0.00017588"/></inertial>
    <visual><origin xyz="0 0 0.00862"/><geometry><box size="0.0601 0.1084 0.0173"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0 0 0.04695"/><geometry><cylinder radius="0.0301" length="0.0595"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0 0 0.00862"/><geometry><box size="0.0601 0.1084 0.0173"/></geometry></collision>
    <collision><origin xyz="0 0 0.04695"/><geometry><cylinder radius="0.0301" length="0.0595"/></geometry></collision>
  </link>
  <link name="right_realsense_link">
    <inertial><origin xyz="0.0058264 -0.02222 -0.017353"/><mass value="0.175"/><inertia ixx="2.3234e-05" ixy="-2.801e-06" ixz="-1.438e-06" iyy="7.012e-06" iyz="-1.267e-06" izz="2.5513e-05"/></inertial>
    <visual><origin xyz="-0.00026 -0.03246 -0.01472"/><geometry><box size="0.0257 0.09 0.0311"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02281 -0.00388 -0.02402"/><geometry><box size="0.0206 0.0306 0.0125"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02243 -0.0027 -0.00543"/><geometry><box size="0.0151 0.0282 0.0248"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.00026 -0.03246 -0.01472"/><geometry><box size="0.0257 0.09 0.0311"/></geometry></collision>
    <collision><origin xyz="0.02281 -0.00388 -0.02402"/><geometry><box size="0.0206 0.0306 0.0125"/></geometry></collision>
    <collision><origin xyz="0.02243 -0.0027 -0.00543"/><geometry><box size="0.0151 0.0282 0.0248"/></geometry></collision>
  </link>
  <link name="right_gripper_finger_link1">
    <inertial><origin xyz="0.0056571 -0.015027 0.01959"/><mass value="0.027"/><inertia ixx="6.483e-06" ixy="7.4e-08" ixz="-4.5e-08" iyy="5.713e-06" iyz="-4e-07" izz="2.406e-06"/></inertial>
    <visual><origin xyz="0.01254 -0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry><material name="black"/></visual>
    <visual><origin xyz="6e-05 -0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.01629 -0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.01728 -0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.00044 -0.00577 0.00168"/><geometry><box size="0.0227 0.0156 0.017"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.00162 -0.00493 0.02331"/><geometry><box size="0.0251 0.0195 0.0264"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.01254 -0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry></collision>
    <collision><origin xyz="6e-05 -0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry></collision>
    <collision><origin xyz="0.01629 -0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry></collision>
    <collision><origin xyz="0.01728 -0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry></collision>
    <collision><origin xyz="-0.00044 -0.00577 0.00168"/><geometry><box size="0.0227 0.0156 0.017"/></geometry></collision>
    <collision><origin xyz="-0.00162 -0.00493 0.02331"/><geometry><box size="0.0251 0.0195 0.0264"/></geometry></collision>
  </link>
  <link name="right_gripper_finger_link2">
    <inertial><origin xyz="-0.0056573 0.015027 0.01959"/><mass value="0.027"/><inertia ixx="6.483e-06" ixy="7.4e-08" ixz="4.5e-08" iyy="5.713e-06" iyz="4e-07" izz="2.406e-06"/></inertial>
    <visual><origin xyz="-0.01254 0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-6e-05 0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.01629 0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.01728 0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00029 0.00597 0.00049"/><geometry><box size="0.0224 0.0152 0.0146"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00162 0.00493 0.02213"/><geometry><box size="0.0251 0.0195 0.0288"/></geometry><material name="black"/></visual>
    <collision><origin xyz="-0.01254 0.00465 0.01599"/><geometry><box size="0.0034 0.0175 0.0275"/></geometry></collision>
    <collision><origin xyz="-6e-05 0.00721 -0.02412"/><geometry><box size="0.0194 0.0127 0.0348"/></geometry></collision>
    <collision><origin xyz="-0.01629 0.01263 0.03383"/><geometry><box size="0.0109 0.0305 0.0084"/></geometry></collision>
    <collision><origin xyz="-0.01728 0.03811 0.04424"/><geometry><box size="0.0125 0.0537 0.0126"/></geometry></collision>
    <collision><origin xyz="0.00029 0.00597 0.00049"/><geometry><box size="0.0224 0.0152 0.0146"/></geometry></collision>
    <collision><origin xyz="0.00162 0.00493 0.02213"/><geometry><box size="0.0251 0.0195 0.0288"/></geometry></collision>
  </link>
  <joint name="steer_motor_joint1" type="revolute">
    <parent link="base_link"/><child link="steer_motor_link1"/><origin xyz="0.16897 0.28 0.15765"/>
    <axis xyz="0 0 1"/><limit lower="-3.1416" upper="3.1416" velocity="20" effort="50"/>
  </joint>
  <joint name="wheel_motor_joint1" type="continuous">
    <parent link="steer_motor_link1"/><child link="wheel_motor_link1"/><origin xyz="0 0 -0.08765"/>
    <axis xyz="0 1 0"/>
  </joint>
  <joint name="steer_motor_joint2" type="revolute">
    <parent link="base_link"/><child link="steer_motor_link2"/><origin xyz="0.16897 -0.28 0.15765"/>
    <axis xyz="0 0 1"/><limit lower="-3.1416" upper="3.1416" velocity="20" effort="50"/>
  </joint>
  <joint name="wheel_motor_joint2" type="continuous">
    <parent link="steer_motor_link2"/><child link="wheel_motor_link2"/><origin xyz="0 0 -0.08765"/>
    <axis xyz="0 1 0"/>
  </joint>
  <joint name="steer_motor_joint3" type="revolute">
    <parent link="base_link"/><child link="steer_motor_link3"/><origin xyz="-0.32703 0 0.15765"/>
    <axis xyz="0 0 1"/><limit lower="-3.1416" upper="3.1416" velocity="20" effort="50"/>
  </joint>
  <joint name="wheel_motor_joint3" type="continuous">
    <parent link="steer_motor_link3"/><child link="wheel_motor_link3"/><origin xyz="0 0 -0.08765"/>
    <axis xyz="0 1 0"/>
  </joint>
  <joint name="torso_joint1" type="revolute">
    <parent link="base_link"/><child link="torso_link1"/><origin xyz="-0.079032 0 0.34265"/>
    <axis xyz="0 1 0"/><limit lower="-1.1345" upper="1.8326" velocity="2.5" effort="100"/>
  </joint>
  <joint name="torso_joint2" type="revolute">
    <parent link="torso_link1"/><child link="torso_link2"/><origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/><limit lower="-2.7925" upper="2.5307" velocity="2.5" effort="100"/>
  </joint>
  <joint name="torso_joint3" type="revolute">
    <parent link="torso_link2"/><child link="torso_link3"/><origin xyz="0 0.0001005 0.3"/>
    <axis xyz="0 -1 0"/><limit lower="-1.8326" upper="1.5708" velocity="2.5" effort="100"/>
  </joint>
  <joint name="torso_joint4" type="revolute">
    <parent link="torso_link3"/><child link="torso_link4"/><origin xyz="0 -0.00010015 0.09962"/>
    <axis xyz="0 0 1"/><limit lower="-3.0543" upper="3.0543" velocity="2.5" effort="100"/>
  </joint>
  <joint name="zed_joint" type="fixed">
    <parent link="torso_link4"/><child link="zed_link"/><origin xyz="0.065511 0.060003 0.47598" rpy="-1.9199 0 -1.5708"/>
  </joint>
  <joint name="left_arm_base_joint" type="fixed">
    <parent link="torso_link4"/><child link="left_arm_base_link"/><origin xyz="-0.00048618 0.097234 0.30302"/>
  </joint>
  <joint name="left_arm_joint1" type="revolute">
    <parent link="left_arm_base_link"/><child link="left_arm_link1"/><origin xyz="0 0.0735 0"/>
    <axis xyz="0 1 0"/><limit lower="-4.4506" upper="1.309" velocity="7.1209" effort="55"/>
  </joint>
  <joint name="left_arm_joint2" type="revolute">
    <parent link="left_arm_link1"/><child link="left_arm_link2"/><origin xyz="0.025012 0.081265 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.1745" upper="3.1416" velocity="7.1209" effort="55"/>
  </joint>
  <joint name="left_arm_joint3" type="revolute">
    <parent link="left_arm_link2"/><child link="left_arm_link3"/><origin xyz="-0.025012 0 -0.1155"/>
    <axis xyz="0 0 1"/><limit lower="-2.356196" upper="2.356196" velocity="8.3776" effort="25"/>
  </joint>
  <joint name="left_arm_joint4" type="revolute">
    <parent link="left_arm_link3"/><child link="left_arm_link4"/><origin xyz="0 0.035065 -0.1945"/>
    <axis xyz="0 1 0"/><limit lower="-2.0944" upper="0.3491" velocity="8.3776" effort="25"/>
  </joint>
  <joint name="left_arm_joint5" type="revolute">
    <parent link="left_arm_link4"/><child link="left_arm_link5"/><origin xyz="0 -0.035065 -0.095"/>
    <axis xyz="0 0 1"/><limit lower="-2.356196" upper="2.356196" velocity="10.472" effort="18"/>
  </joint>
  <joint name="left_arm_joint6" type="revolute">
    <parent link="left_arm_link5"/><child link="left_arm_link6"/><origin xyz="0 -0.028 -0.16305"/>
    <axis xyz="0 1 0"/><limit lower="-1.047198" upper="1.047198" velocity="10.472" effort="18"/>
  </joint>
  <joint name="left_arm_joint7" type="revolute">
    <parent link="left_arm_link6"/><child link="left_arm_link7"/><origin xyz="0.0295 0.028 0"/>
    <axis xyz="1 0 0"/><limit lower="-1.5708" upper="1.5708" velocity="10.472" effort="18"/>
  </joint>
  <joint name="left_arm_joint8" type="revolute">
    <parent link="left_arm_link7"/><child link="left_gripper_link"/><origin xyz="-0.0295 0 -0.16065"/>
    <axis xyz="0 0 1"/><limit lower="-3.1416" upper="3.1416" velocity="10.472" effort="18"/>
  </joint>
  <joint name="left_realsense_joint" type="fixed">
    <parent link="left_gripper_link"/><child link="left_realsense_link"/><origin xyz="0.05051 0.0028934 0.0051317" rpy="-3.1376 -0.43631 3.1399"/>
  </joint>
  <joint name="left_gripper_finger_joint1" type="prismatic">
    <parent link="left_gripper_link"/><child link="left_gripper_finger_link1"/><origin xyz="-8.8709e-05 0.013453 -0.03689"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.05" velocity="0.25" effort="100"/>
  </joint>
  <joint name="left_gripper_finger_joint2" type="prismatic">
    <parent link="left_gripper_link"/><child link="left_gripper_finger_link2"/><origin xyz="8.9046e-05 -0.013453 -0.03689"/>
    <axis xyz="0 1 0"/><limit lower="-0.05" upper="0" velocity="0.25" effort="100"/>
  </joint>
  <joint name="right_arm_base_joint" type="fixed">
    <parent link="torso_link4"/><child link="right_arm_base_link"/><origin xyz="-0.00048706 -0.097236 0.30302"/>
  </joint>
  <joint name="right_arm_joint1" type="revolute">
    <parent link="right_arm_base_link"/><child link="right_arm_link1"/><origin xyz="0 -0.0735 0"/>
    <axis xyz="0 1 0"/><limit lower="-4.4506" upper="1.309" velocity="7.1209" effort="55"/>
  </joint>
  <joint name="right_arm_joint2" type="revolute">
    <parent link="right_arm_link1"/><child link="right_arm_link2"/><origin xyz="0.023988 -0.081265 0"/>
    <axis xyz="1 0 0"/><limit lower="-3.1416" upper="0.1745" velocity="7.1209" effort="55"/>
  </joint>
  <joint name="right_arm_joint3" type="revolute">
    <parent link="right_arm_link2"/><child link="right_arm_link3"/><origin xyz="-0.023988 0 -0.1155"/>
    <axis xyz="0 0 1"/><limit lower="-2.356196" upper="2.356196" velocity="8.3776" effort="25"/>
  </joint>
  <joint name="right_arm_joint4" type="revolute">
    <parent link="right_arm_link3"/><child link="right_arm_link4"/><origin xyz="0 0.035058 -0.1945"/>
    <axis xyz="0 1 0"/><limit lower="-2.0944" upper="0.3491" velocity="8.3776" effort="25"/>
  </joint>
  <joint name="right_arm_joint5" type="revolute">
    <parent link="right_arm_link4"/><child link="right_arm_link5"/><origin xyz="0 -0.035058 -0.095"/>
    <axis xyz="0 0 1"/><limit lower="-2.356196" upper="2.356196" velocity="10.472" effort="18"/>
  </joint>
  <joint name="right_arm_joint6" type="revolute">
    <parent link="right_arm_link5"/><child link="right_arm_link6"/><origin xyz="0 0.028001 -0.16305"/>
    <axis xyz="0 1 0"/><limit lower="-1.047198" upper="1.047198" velocity="10.472" effort="18"/>
  </joint>
  <joint name="right_arm_joint7" type="revolute">
    <parent link="right_arm_link6"/><child link="right_arm_link7"/><origin xyz="0.0295 -0.028001 0"/>
    <axis xyz="1 0 0"/><limit lower="-1.5708" upper="1.5708" velocity="10.472" effort="18"/>
  </joint>
  <joint name="right_arm_joint8" type="revolute">
    <parent link="right_arm_link7"/><child link="right_gripper_link"/><origin xyz="-0.0295 0 -0.16065"/>
    <axis xyz="0 0 1"/><limit lower="-3.1416" upper="3.1416" velocity="10.472" effort="18"/>
  </joint>
  <joint name="right_realsense_joint" type="fixed">
    <parent link="right_gripper_link"/><child link="right_realsense_link"/><origin xyz="0.05051 0.0028934 0.0051317" rpy="-3.1376 -0.43631 3.1399"/>
  </joint>
  <joint name="right_gripper_finger_joint1" type="prismatic">
    <parent link="right_gripper_link"/><child link="right_gripper_finger_link1"/><origin xyz="-8.8709e-05 0.013453 -0.03689"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.05" velocity="0.25" effort="100"/>
  </joint>
  <joint name="right_gripper_finger_joint2" type="prismatic">
    <parent link="right_gripper_link"/><child link="right_gripper_finger_link2"/><origin xyz="8.9046e-05 -0.013453 -0.03689"/>
    <axis xyz="0 1 0"/><limit lower="-0.05" upper="0" velocity="0.25" effort="100"/>
  </joint>
</robot>
