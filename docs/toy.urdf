<?xml version="1.0" encoding="utf-8"?>
<!-- A made-up arm with six joints and two sliding fingers, for the tutorial. It has no masses. -->
<robot name="toy">
  <material name="dark"><color rgba="0.25 0.25 0.28 1"/></material>
  <material name="light"><color rgba="0.85 0.85 0.8 1"/></material>

  <link name="base">
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.07" length="0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.07" length="0.06"/></geometry></collision>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.045" length="0.12"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.045" length="0.12"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <visual><origin xyz="0 0 0.16"/><geometry><box size="0.05 0.05 0.32"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.16"/><geometry><box size="0.05 0.05 0.32"/></geometry></collision>
  </link>
  <link name="forearm">
    <visual><origin xyz="0 0 0.08"/><geometry><box size="0.045 0.045 0.16"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.08"/><geometry><box size="0.045 0.045 0.16"/></geometry></collision>
  </link>
  <link name="cuff">
    <visual><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.02" length="0.14"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.02" length="0.14"/></geometry></collision>
  </link>
  <link name="wrist">
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.02" length="0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.02" length="0.06"/></geometry></collision>
  </link>
  <link name="palm">
    <visual><origin xyz="0 0 0.015"/><geometry><box size="0.035 0.11 0.03"/></geometry><material name="light"/></visual>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.035 0.11 0.03"/></geometry></collision>
  </link>
  <link name="left_finger">
    <visual><origin xyz="0 0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <link name="right_finger">
    <visual><origin xyz="0 -0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>

  <joint name="pan" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.06"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="80" velocity="2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" effort="80" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.32"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="40" velocity="2"/>
  </joint>
  <joint name="twist" type="revolute">
    <parent link="forearm"/><child link="cuff"/><origin xyz="0 0 0.16"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="40" velocity="2"/>
  </joint>
  <joint name="bend" type="revolute">
    <parent link="cuff"/><child link="wrist"/><origin xyz="0 0 0.14"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="40" velocity="2"/>
  </joint>
  <joint name="roll" type="revolute">
    <parent link="wrist"/><child link="palm"/><origin xyz="0 0 0.06"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="40" velocity="2"/>
  </joint>
  <joint name="left_slide" type="prismatic">
    <parent link="palm"/><child link="left_finger"/><origin xyz="0 0 0.03"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="30" velocity="0.1"/>
  </joint>
  <joint name="right_slide" type="prismatic">
    <parent link="palm"/><child link="right_finger"/><origin xyz="0 0 0.03"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="30" velocity="0.1"/><mimic joint="left_slide"/>
  </joint>
</robot>
