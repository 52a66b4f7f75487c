<?xml version="1.0"?>
<!-- Joints and masses are figures from ARXroboticsX/ARX_Model 7438644. The shapes are our own; the collision shapes enclose the parts. -->
<robot name="x5">
  <material name="silver"><color rgba="0.66 0.68 0.71 1"/></material>
  <material name="graphite"><color rgba="0.27 0.28 0.3 1"/></material>
  <material name="black"><color rgba="0.11 0.11 0.12 1"/></material>
  <material name="grey"><color rgba="0.47 0.48 0.5 1"/></material>
  <link name="world"/>
  <link name="left_base_link">
    <inertial><origin xyz="-3.0001e-05 3.0589e-05 0.027324"/><mass value="0.43995"/><inertia ixx="0.00017" ixy="0" ixz="0" iyy="0.00017" iyz="0" izz="0.00016"/></inertial>
    <visual><origin xyz="0 -6e-05 0.00531"/><geometry><box size="0.06 0.06 0.0107"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.03656"/><geometry><cylinder radius="0.0301" length="0.052"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 -6e-05 0.00531"/><geometry><box size="0.06 0.06 0.0107"/></geometry></collision>
    <collision><origin xyz="0 0 0.03656"/><geometry><cylinder radius="0.0301" length="0.052"/></geometry></collision>
  </link>
  <link name="left_link1">
    <inertial><origin xyz="0.0054231 -0.0080289 0.017086"/><mass value="0.066982"/><inertia ixx="8e-05" ixy="0" ixz="1e-05" iyy="3e-05" iyz="0" izz="8e-05"/></inertial>
    <visual><origin xyz="0.0132 -0.03475 0.04153"/><geometry><box size="0.0486 0.0091 0.032"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01318 0.03625 0.04153"/><geometry><box size="0.0486 0.0061 0.032"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00142 0 0.00779"/><geometry><box size="0.0468 0.0786 0.0157"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00675 -0.03475 0.02058"/><geometry><box size="0.0494 0.0091 0.0101"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00675 0.03625 0.02058"/><geometry><box size="0.0494 0.0061 0.0101"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.0132 -0.03475 0.04153"/><geometry><box size="0.0486 0.0091 0.032"/></geometry></collision>
    <collision><origin xyz="0.01318 0.03625 0.04153"/><geometry><box size="0.0486 0.0061 0.032"/></geometry></collision>
    <collision><origin xyz="0.00142 0 0.00779"/><geometry><box size="0.0468 0.0786 0.0157"/></geometry></collision>
    <collision><origin xyz="0.00675 -0.03475 0.02058"/><geometry><box size="0.0494 0.0091 0.0101"/></geometry></collision>
    <collision><origin xyz="0.00675 0.03625 0.02058"/><geometry><box size="0.0494 0.0061 0.0101"/></geometry></collision>
  </link>
  <link name="left_link2">
    <inertial><origin xyz="-0.13237 0.0020852 0.00010549"/><mass value="1.0795"/><inertia ixx="0.00051" ixy="1e-05" ixz="-4e-05" iyy="0.01599" iyz="0" izz="0.01605"/></inertial>
    <visual><origin xyz="-0.132 0.03426 0"/><geometry><box size="0.2721 0.0041 0.0081"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.008 0.00101 0"/><geometry><box size="0.0721 0.0626 0.0561"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.25052 0.00102 0"/><geometry><box size="0.083 0.0626 0.0561"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.12652 2e-05 0"/><geometry><box size="0.1651 0.0506 0.0506"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.132 0.03426 0"/><geometry><box size="0.2721 0.0041 0.0081"/></geometry></collision>
    <collision><origin xyz="-0.008 0.00101 0"/><geometry><box size="0.0721 0.0626 0.0561"/></geometry></collision>
    <collision><origin xyz="-0.25052 0.00102 0"/><geometry><box size="0.083 0.0626 0.0561"/></geometry></collision>
    <collision><origin xyz="-0.12652 2e-05 0"/><geometry><box size="0.1651 0.0506 0.0506"/></geometry></collision>
  </link>
  <link name="left_link3">
    <inertial><origin xyz="0.18531 0.00068376 -0.051638"/><mass value="0.54534"/><inertia ixx="0.00036" ixy="-3e-05" ixz="-0.00039" iyy="0.00423" iyz="1e-05" izz="0.0042"/></inertial>
    <visual><origin xyz="0.24651 0.0025 -0.056"/><geometry><box size="0.0543 0.0531 0.0572"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02694 0 -0.02823" rpy="0 0.87266 0"/><geometry><box size="0.1128 0.0766 0.0401"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.06898 -9e-05 -0.05495"/><geometry><box size="0.0222 0.0746 0.0418"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.09189 0 -0.05591"/><geometry><box size="0.0238 0.0631 0.0399"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.16159 0.00238 -0.05584"/><geometry><box size="0.1157 0.0533 0.04"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.24651 0.0025 -0.056"/><geometry><box size="0.0543 0.0531 0.0572"/></geometry></collision>
    <collision><origin xyz="0.02694 0 -0.02823" rpy="0 0.87266 0"/><geometry><box size="0.1128 0.0766 0.0401"/></geometry></collision>
    <collision><origin xyz="0.06898 -9e-05 -0.05495"/><geometry><box size="0.0222 0.0746 0.0418"/></geometry></collision>
    <collision><origin xyz="0.09189 0 -0.05591"/><geometry><box size="0.0238 0.0631 0.0399"/></geometry></collision>
    <collision><origin xyz="0.16159 0.00238 -0.05584"/><geometry><box size="0.1157 0.0533 0.04"/></geometry></collision>
  </link>
  <link name="left_link4">
    <inertial><origin xyz="0.040231 0.0044807 -0.035335"/><mass value="0.11714"/><inertia ixx="0.00019" ixy="-2e-05" ixz="-9e-05" iyy="0.00023" iyz="2e-05" izz="0.00014"/></inertial>
    <visual><origin xyz="0.03339 0.00376 -0.02888"/><geometry><box size="0.0108 0.0531 0.0228"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01068 -0.0005 -2e-05"/><geometry><box size="0.0562 0.0616 0.0351"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.03981 0.0005 -0.04955"/><geometry><box size="0.0207 0.0508 0.0187"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.06745 0.0005 -0.066"/><geometry><cylinder radius="0.0314" length="0.0411"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.03339 0.00376 -0.02888"/><geometry><box size="0.0108 0.0531 0.0228"/></geometry></collision>
    <collision><origin xyz="0.01068 -0.0005 -2e-05"/><geometry><box size="0.0562 0.0616 0.0351"/></geometry></collision>
    <collision><origin xyz="0.03981 0.0005 -0.04955"/><geometry><box size="0.0207 0.0508 0.0187"/></geometry></collision>
    <collision><origin xyz="0.06745 0.0005 -0.066"/><geometry><cylinder radius="0.0314" length="0.0411"/></geometry></collision>
  </link>
  <link name="left_link5">
    <inertial><origin xyz="0.003612 -1.5455e-05 0.055214"/><mass value="0.63488"/><inertia ixx="0.00083" ixy="0" ixz="7e-05" iyy="0.00082" iyz="0" izz="0.00026"/></inertial>
    <visual><origin xyz="0.00368 5e-05 0.0696"/><geometry><box size="0.0566 0.062 0.0222"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00597 0 0.09787"/><geometry><box size="0.046 0.0572 0.0345"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.0208"/><geometry><cylinder radius="0.0287" length="0.0377"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00069 -0.00015 0.04908"/><geometry><cylinder radius="0.0318" length="0.019"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.00368 5e-05 0.0696"/><geometry><box size="0.0566 0.062 0.0222"/></geometry></collision>
    <collision><origin xyz="0.00597 0 0.09787"/><geometry><box size="0.046 0.0572 0.0345"/></geometry></collision>
    <collision><origin xyz="0 0 0.0208"/><geometry><cylinder radius="0.0287" length="0.0377"/></geometry></collision>
    <collision><origin xyz="0.00069 -0.00015 0.04908"/><geometry><cylinder radius="0.0318" length="0.019"/></geometry></collision>
  </link>
  <link name="left_link6">
    <inertial><origin xyz="0.041697 2.4368e-05 0.00014464"/><mass value="0.44089"/><inertia ixx="0.00038" ixy="0" ixz="0" iyy="0.00028" iyz="0" izz="0.0005"/></inertial>
    <visual><origin xyz="0.02793 0 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0286" length="0.0559"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0679 -0.05785 0.0035"/><geometry><box size="0.0204 0.0584 0.0171"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.06819 0.05812 -0.0035"/><geometry><box size="0.0198 0.0578 0.0171"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.06213 0.00026 0.00015"/><geometry><box size="0.0126 0.058 0.0604"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.07359 0.00026 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0295" length="0.0105"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0814 0 0"/><geometry><box size="0.0053 0.0101 0.0355"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.02793 0 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0286" length="0.0559"/></geometry></collision>
    <collision><origin xyz="0.0679 -0.05785 0.0035"/><geometry><box size="0.0204 0.0584 0.0171"/></geometry></collision>
    <collision><origin xyz="0.06819 0.05812 -0.0035"/><geometry><box size="0.0198 0.0578 0.0171"/></geometry></collision>
    <collision><origin xyz="0.06213 0.00026 0.00015"/><geometry><box size="0.0126 0.058 0.0604"/></geometry></collision>
    <collision><origin xyz="0.07359 0.00026 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0295" length="0.0105"/></geometry></collision>
    <collision><origin xyz="0.0814 0 0"/><geometry><box size="0.0053 0.0101 0.0355"/></geometry></collision>
  </link>
  <link name="left_link7">
    <inertial><origin xyz="-0.00035522 -0.007827 -0.0029883"/><mass value="0.064798"/><inertia ixx="2e-05" ixy="0" ixz="0" iyy="3e-05" iyz="0" izz="3e-05"/></inertial>
    <visual><origin xyz="-0.01591 -0.03195 -0.01573"/><geometry><box size="0.0055 0.0889 0.0171"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.01602 -0.00917 -0.00188"/><geometry><box size="0.0168 0.0218 0.052"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.03347 -0.01459 -0.0038"/><geometry><box size="0.0183 0.0166 0.036"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.05678 -0.0195 -0.00222"/><geometry><box size="0.0285 0.0109 0.0259"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.00966 -0.002 -0.00546"/><geometry><box size="0.0072 0.029 0.0377"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.00078 -0.00251 0.00024"/><geometry><box size="0.0139 0.03 0.0611"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="-0.01591 -0.03195 -0.01573"/><geometry><box size="0.0055 0.0889 0.0171"/></geometry></collision>
    <collision><origin xyz="0.01602 -0.00917 -0.00188"/><geometry><box size="0.0168 0.0218 0.052"/></geometry></collision>
    <collision><origin xyz="0.03347 -0.01459 -0.0038"/><geometry><box size="0.0183 0.0166 0.036"/></geometry></collision>
    <collision><origin xyz="0.05678 -0.0195 -0.00222"/><geometry><box size="0.0285 0.0109 0.0259"/></geometry></collision>
    <collision><origin xyz="-0.00966 -0.002 -0.00546"/><geometry><box size="0.0072 0.029 0.0377"/></geometry></collision>
    <collision><origin xyz="0.00078 -0.00251 0.00024"/><geometry><box size="0.0139 0.03 0.0611"/></geometry></collision>
  </link>
  <link name="left_link8">
    <inertial><origin xyz="-0.00035522 0.0078277 0.0024201"/><mass value="0.064798"/><inertia ixx="2e-05" ixy="0" ixz="0" iyy="3e-05" iyz="0" izz="3e-05"/></inertial>
    <visual><origin xyz="-0.01591 0.03195 0.01612"/><geometry><box size="0.0055 0.0889 0.0173"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.02975 0.01326 -0.0042"/><geometry><box size="0.0202 0.0184 0.0386"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.0554 0.01904 -0.00246"/><geometry><box size="0.0313 0.0118 0.0274"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.01239 0.00819 -0.00105"/><geometry><box size="0.0147 0.0223 0.0555"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.00912 0.002 0.00594"/><geometry><box size="0.0083 0.029 0.0377"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="3e-05 0.00231 0.00024"/><geometry><box size="0.0102 0.0296 0.0611"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="-0.01591 0.03195 0.01612"/><geometry><box size="0.0055 0.0889 0.0173"/></geometry></collision>
    <collision><origin xyz="0.02975 0.01326 -0.0042"/><geometry><box size="0.0202 0.0184 0.0386"/></geometry></collision>
    <collision><origin xyz="0.0554 0.01904 -0.00246"/><geometry><box size="0.0313 0.0118 0.0274"/></geometry></collision>
    <collision><origin xyz="0.01239 0.00819 -0.00105"/><geometry><box size="0.0147 0.0223 0.0555"/></geometry></collision>
    <collision><origin xyz="-0.00912 0.002 0.00594"/><geometry><box size="0.0083 0.029 0.0377"/></geometry></collision>
    <collision><origin xyz="3e-05 0.00231 0.00024"/><geometry><box size="0.0102 0.0296 0.0611"/></geometry></collision>
  </link>
  <link name="right_base_link">
    <inertial><origin xyz="-3.0001e-05 3.0589e-05 0.027324"/><mass value="0.43995"/><inertia ixx="0.00017" ixy="0" ixz="0" iyy="0.00017" iyz="0" izz="0.00016"/></inertial>
    <visual><origin xyz="0 -6e-05 0.00531"/><geometry><box size="0.06 0.06 0.0107"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.03656"/><geometry><cylinder radius="0.0301" length="0.052"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 -6e-05 0.00531"/><geometry><box size="0.06 0.06 0.0107"/></geometry></collision>
    <collision><origin xyz="0 0 0.03656"/><geometry><cylinder radius="0.0301" length="0.052"/></geometry></collision>
  </link>
  <link name="right_link1">
    <inertial><origin xyz="0.0054231 -0.0080289 0.017086"/><mass value="0.066982"/><inertia ixx="8e-05" ixy="0" ixz="1e-05" iyy="3e-05" iyz="0" izz="8e-05"/></inertial>
    <visual><origin xyz="0.0132 -0.03475 0.04153"/><geometry><box size="0.0486 0.0091 0.032"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01318 0.03625 0.04153"/><geometry><box size="0.0486 0.0061 0.032"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00142 0 0.00779"/><geometry><box size="0.0468 0.0786 0.0157"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00675 -0.03475 0.02058"/><geometry><box size="0.0494 0.0091 0.0101"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.00675 0.03625 0.02058"/><geometry><box size="0.0494 0.0061 0.0101"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.0132 -0.03475 0.04153"/><geometry><box size="0.0486 0.0091 0.032"/></geometry></collision>
    <collision><origin xyz="0.01318 0.03625 0.04153"/><geometry><box size="0.0486 0.0061 0.032"/></geometry></collision>
    <collision><origin xyz="0.00142 0 0.00779"/><geometry><box size="0.0468 0.0786 0.0157"/></geometry></collision>
    <collision><origin xyz="0.00675 -0.03475 0.02058"/><geometry><box size="0.0494 0.0091 0.0101"/></geometry></collision>
    <collision><origin xyz="0.00675 0.03625 0.02058"/><geometry><box size="0.0494 0.0061 0.0101"/></geometry></collision>
  </link>
  <link name="right_link2">
    <inertial><origin xyz="-0.13237 0.0020852 0.00010549"/><mass value="1.0795"/><inertia ixx="0.00051" ixy="1e-05" ixz="-4e-05" iyy="0.01599" iyz="0" izz="0.01605"/></inertial>
    <visual><origin xyz="-0.132 0.03426 0"/><geometry><box size="0.2721 0.0041 0.0081"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.008 0.00101 0"/><geometry><box size="0.0721 0.0626 0.0561"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.25052 0.00102 0"/><geometry><box size="0.083 0.0626 0.0561"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="-0.12652 2e-05 0"/><geometry><box size="0.1651 0.0506 0.0506"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="-0.132 0.03426 0"/><geometry><box size="0.2721 0.0041 0.0081"/></geometry></collision>
    <collision><origin xyz="-0.008 0.00101 0"/><geometry><box size="0.0721 0.0626 0.0561"/></geometry></collision>
    <collision><origin xyz="-0.25052 0.00102 0"/><geometry><box size="0.083 0.0626 0.0561"/></geometry></collision>
    <collision><origin xyz="-0.12652 2e-05 0"/><geometry><box size="0.1651 0.0506 0.0506"/></geometry></collision>
  </link>
  <link name="right_link3">
    <inertial><origin xyz="0.18531 0.00068376 -0.051638"/><mass value="0.54534"/><inertia ixx="0.00036" ixy="-3e-05" ixz="-0.00039" iyy="0.00423" iyz="1e-05" izz="0.0042"/></inertial>
    <visual><origin xyz="0.24651 0.0025 -0.056"/><geometry><box size="0.0543 0.0531 0.0572"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.02694 0 -0.02823" rpy="0 0.87266 0"/><geometry><box size="0.1128 0.0766 0.0401"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.06898 -9e-05 -0.05495"/><geometry><box size="0.0222 0.0746 0.0418"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.09189 0 -0.05591"/><geometry><box size="0.0238 0.0631 0.0399"/></geometry><material name="graphite"/></visual>
    <visual><origin xyz="0.16159 0.00238 -0.05584"/><geometry><box size="0.1157 0.0533 0.04"/></geometry><material name="graphite"/></visual>
    <collision><origin xyz="0.24651 0.0025 -0.056"/><geometry><box size="0.0543 0.0531 0.0572"/></geometry></collision>
    <collision><origin xyz="0.02694 0 -0.02823" rpy="0 0.87266 0"/><geometry><box size="0.1128 0.0766 0.0401"/></geometry></collision>
    <collision><origin xyz="0.06898 -9e-05 -0.05495"/><geometry><box size="0.0222 0.0746 0.0418"/></geometry></collision>
    <collision><origin xyz="0.09189 0 -0.05591"/><geometry><box size="0.0238 0.0631 0.0399"/></geometry></collision>
    <collision><origin xyz="0.16159 0.00238 -0.05584"/><geometry><box size="0.1157 0.0533 0.04"/></geometry></collision>
  </link>
  <link name="right_link4">
    <inertial><origin xyz="0.040231 0.0044807 -0.035335"/><mass value="0.11714"/><inertia ixx="0.00019" ixy="-2e-05" ixz="-9e-05" iyy="0.00023" iyz="2e-05" izz="0.00014"/></inertial>
    <visual><origin xyz="0.03339 0.00376 -0.02888"/><geometry><box size="0.0108 0.0531 0.0228"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.01068 -0.0005 -2e-05"/><geometry><box size="0.0562 0.0616 0.0351"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.03981 0.0005 -0.04955"/><geometry><box size="0.0207 0.0508 0.0187"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.06745 0.0005 -0.066"/><geometry><cylinder radius="0.0314" length="0.0411"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0.03339 0.00376 -0.02888"/><geometry><box size="0.0108 0.0531 0.0228"/></geometry></collision>
    <collision><origin xyz="0.01068 -0.0005 -2e-05"/><geometry><box size="0.0562 0.0616 0.0351"/></geometry></collision>
    <collision><origin xyz="0.03981 0.0005 -0.04955"/><geometry><box size="0.0207 0.0508 0.0187"/></geometry></collision>
    <collision><origin xyz="0.06745 0.0005 -0.066"/><geometry><cylinder radius="0.0314" length="0.0411"/></geometry></collision>
  </link>
  <link name="right_link5">
    <inertial><origin xyz="0.003612 -1.5455e-05 0.055214"/><mass value="0.63488"/><inertia ixx="0.00083" ixy="0" ixz="7e-05" iyy="0.00082" iyz="0" izz="0.00026"/></inertial>
    <visual><origin xyz="0.00368 5e-05 0.0696"/><geometry><box size="0.0566 0.062 0.0222"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00597 0 0.09787"/><geometry><box size="0.046 0.0572 0.0345"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0 0 0.0208"/><geometry><cylinder radius="0.0287" length="0.0377"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.00069 -0.00015 0.04908"/><geometry><cylinder radius="0.0318" length="0.019"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.00368 5e-05 0.0696"/><geometry><box size="0.0566 0.062 0.0222"/></geometry></collision>
    <collision><origin xyz="0.00597 0 0.09787"/><geometry><box size="0.046 0.0572 0.0345"/></geometry></collision>
    <collision><origin xyz="0 0 0.0208"/><geometry><cylinder radius="0.0287" length="0.0377"/></geometry></collision>
    <collision><origin xyz="0.00069 -0.00015 0.04908"/><geometry><cylinder radius="0.0318" length="0.019"/></geometry></collision>
  </link>
  <link name="right_link6">
    <inertial><origin xyz="0.041697 2.4368e-05 0.00014464"/><mass value="0.44089"/><inertia ixx="0.00038" ixy="0" ixz="0" iyy="0.00028" iyz="0" izz="0.0005"/></inertial>
    <visual><origin xyz="0.02793 0 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0286" length="0.0559"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0679 -0.05785 0.0035"/><geometry><box size="0.0204 0.0584 0.0171"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.06819 0.05812 -0.0035"/><geometry><box size="0.0198 0.0578 0.0171"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.06213 0.00026 0.00015"/><geometry><box size="0.0126 0.058 0.0604"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.07359 0.00026 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0295" length="0.0105"/></geometry><material name="black"/></visual>
    <visual><origin xyz="0.0814 0 0"/><geometry><box size="0.0053 0.0101 0.0355"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0.02793 0 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0286" length="0.0559"/></geometry></collision>
    <collision><origin xyz="0.0679 -0.05785 0.0035"/><geometry><box size="0.0204 0.0584 0.0171"/></geometry></collision>
    <collision><origin xyz="0.06819 0.05812 -0.0035"/><geometry><box size="0.0198 0.0578 0.0171"/></geometry></collision>
    <collision><origin xyz="0.06213 0.00026 0.00015"/><geometry><box size="0.0126 0.058 0.0604"/></geometry></collision>
    <collision><origin xyz="0.07359 0.00026 0" rpy="1.5708 0 1.5708"/><geometry><cylinder radius="0.0295" length="0.0105"/></geometry></collision>
    <collision><origin xyz="0.0814 0 0"/><geometry><box size="0.0053 0.0101 0.0355"/></geometry></collision>
  </link>
  <link name="right_link7">
    <inertial><origin xyz="-0.00035522 -0.007827 -0.0029883"/><mass value="0.064798"/><inertia ixx="2e-05" ixy="0" ixz="0" iyy="3e-05" iyz="0" izz="3e-05"/></inertial>
    <visual><origin xyz="-0.01591 -0.03195 -0.01573"/><geometry><box size="0.0055 0.0889 0.0171"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.01602 -0.00917 -0.00188"/><geometry><box size="0.0168 0.0218 0.052"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.03347 -0.01459 -0.0038"/><geometry><box size="0.0183 0.0166 0.036"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.05678 -0.0195 -0.00222"/><geometry><box size="0.0285 0.0109 0.0259"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.00966 -0.002 -0.00546"/><geometry><box size="0.0072 0.029 0.0377"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.00078 -0.00251 0.00024"/><geometry><box size="0.0139 0.03 0.0611"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="-0.01591 -0.03195 -0.01573"/><geometry><box size="0.0055 0.0889 0.0171"/></geometry></collision>
    <collision><origin xyz="0.01602 -0.00917 -0.00188"/><geometry><box size="0.0168 0.0218 0.052"/></geometry></collision>
    <collision><origin xyz="0.03347 -0.01459 -0.0038"/><geometry><box size="0.0183 0.0166 0.036"/></geometry></collision>
    <collision><origin xyz="0.05678 -0.0195 -0.00222"/><geometry><box size="0.0285 0.0109 0.0259"/></geometry></collision>
    <collision><origin xyz="-0.00966 -0.002 -0.00546"/><geometry><box size="0.0072 0.029 0.0377"/></geometry></collision>
    <collision><origin xyz="0.00078 -0.00251 0.00024"/><geometry><box size="0.0139 0.03 0.0611"/></geometry></collision>
  </link>
  <link name="right_link8">
    <inertial><origin xyz="-0.00035522 0.0078277 0.0024201"/><mass value="0.064798"/><inertia ixx="2e-05" ixy="0" ixz="0" iyy="3e-05" iyz="0" izz="3e-05"/></inertial>
    <visual><origin xyz="-0.01591 0.03195 0.01612"/><geometry><box size="0.0055 0.0889 0.0173"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.02975 0.01326 -0.0042"/><geometry><box size="0.0202 0.0184 0.0386"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.0554 0.01904 -0.00246"/><geometry><box size="0.0313 0.0118 0.0274"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.01239 0.00819 -0.00105"/><geometry><box size="0.0147 0.0223 0.0555"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.00912 0.002 0.00594"/><geometry><box size="0.0083 0.029 0.0377"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="3e-05 0.00231 0.00024"/><geometry><box size="0.0102 0.0296 0.0611"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="-0.01591 0.03195 0.01612"/><geometry><box size="0.0055 0.0889 0.0173"/></geometry></collision>
    <collision><origin xyz="0.02975 0.01326 -0.0042"/><geometry><box size="0.0202 0.0184 0.0386"/></geometry></collision>
    <collision><origin xyz="0.0554 0.01904 -0.00246"/><geometry><box size="0.0313 0.0118 0.0274"/></geometry></collision>
    <collision><origin xyz="0.01239 0.00819 -0.00105"/><geometry><box size="0.0147 0.0223 0.0555"/></geometry></collision>
    <collision><origin xyz="-0.00912 0.002 0.00594"/><geometry><box size="0.0083 0.029 0.0377"/></geometry></collision>
    <collision><origin xyz="3e-05 0.00231 0.00024"/><geometry><box size="0.0102 0.0296 0.0611"/></geometry></collision>
  </link>
  <joint name="left_mount" type="fixed">
    <parent link="world"/><child link="left_base_link"/><origin xyz="0 0.3 0"/>
  </joint>
  <joint name="left_joint1" type="revolute">
    <parent link="left_base_link"/><child link="left_link1"/><origin xyz="0 0 0.0605"/>
    <axis xyz="0 0 1"/><limit lower="-2.094" upper="3.1416" velocity="5.5" effort="27"/>
  </joint>
  <joint name="left_joint2" type="revolute">
    <parent link="left_link1"/><child link="left_link2"/><origin xyz="0.02 0 0.04"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="3.665" velocity="5.5" effort="27"/>
  </joint>
  <joint name="left_joint3" type="revolute">
    <parent link="left_link2"/><child link="left_link3"/><origin xyz="-0.264 0 0" rpy="3.1416 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="3.24" velocity="5.5" effort="27"/>
  </joint>
  <joint name="left_joint4" type="revolute">
    <parent link="left_link3"/><child link="left_link4"/><origin xyz="0.245 0 -0.056"/>
    <axis xyz="0 1 0"/><limit lower="-1.571" upper="1.571" velocity="20" effort="7"/>
  </joint>
  <joint name="left_joint5" type="revolute">
    <parent link="left_link4"/><child link="left_link5"/><origin xyz="0.06775 0.0005 -0.0865"/>
    <axis xyz="0 0 1"/><limit lower="-1.571" upper="1.571" velocity="20" effort="7"/>
  </joint>
  <joint name="left_joint6" type="revolute">
    <parent link="left_link5"/><child link="left_link6"/><origin xyz="0.02895 0 0.0865" rpy="-3.1416 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-1.9635" upper="2.094" velocity="20" effort="7"/>
  </joint>
  <joint name="left_joint7" type="prismatic">
    <parent link="left_link6"/><child link="left_link7"/><origin xyz="0.08657 0.024896 -0.0002436"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.044"/>
  </joint>
  <joint name="left_joint8" type="prismatic">
    <parent link="left_link6"/><child link="left_link8"/><origin xyz="0.08657 -0.0249 -0.00024366"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.044"/><mimic joint="left_joint7" multiplier="1"/>
  </joint>
  <joint name="right_mount" type="fixed">
    <parent link="world"/><child link="right_base_link"/><origin xyz="0 -0.3 0"/>
  </joint>
  <joint name="right_joint1" type="revolute">
    <parent link="right_base_link"/><child link="right_link1"/><origin xyz="0 0 0.0605"/>
    <axis xyz="0 0 1"/><limit lower="-2.094" upper="3.1416" velocity="5.5" effort="27"/>
  </joint>
  <joint name="right_joint2" type="revolute">
    <parent link="right_link1"/><child link="right_link2"/><origin xyz="0.02 0 0.04"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="3.665" velocity="5.5" effort="27"/>
  </joint>
  <joint name="right_joint3" type="revolute">
    <parent link="right_link2"/><child link="right_link3"/><origin xyz="-0.264 0 0" rpy="3.1416 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="3.24" velocity="5.5" effort="27"/>
  </joint>
  <joint name="right_joint4" type="revolute">
    <parent link="right_link3"/><child link="right_link4"/><origin xyz="0.245 0 -0.056"/>
    <axis xyz="0 1 0"/><limit lower="-1.571" upper="1.571" velocity="20" effort="7"/>
  </joint>
  <joint name="right_joint5" type="revolute">
    <parent link="right_link4"/><child link="right_link5"/><origin xyz="0.06775 0.0005 -0.0865"/>
    <axis xyz="0 0 1"/><limit lower="-1.571" upper="1.571" velocity="20" effort="7"/>
  </joint>
  <joint name="right_joint6" type="revolute">
    <parent link="right_link5"/><child link="right_link6"/><origin xyz="0.02895 0 0.0865" rpy="-3.1416 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-1.9635" upper="2.094" velocity="20" effort="7"/>
  </joint>
  <joint name="right_joint7" type="prismatic">
    <parent link="right_link6"/><child link="right_link7"/><origin xyz="0.08657 0.024896 -0.0002436"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.044"/>
  </joint>
  <joint name="right_joint8" type="prismatic">
    <parent link="right_link6"/><child link="right_link8"/><origin xyz="0.08657 -0.0249 -0.00024366"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.044"/><mimic joint="right_joint7" multiplier="1"/>
  </joint>
</robot>
