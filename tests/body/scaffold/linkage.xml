<!-- A made-up gripper. Each finger is a parallelogram that a connect closes, and one tendon drives both. -->
<mujoco model="linkage">
  <compiler angle="radian"/>
  <default>
    <joint axis="1 0 0"/>
    <default class="bar"><geom type="box" size="0.005 0.002 0.025" pos="0 0 0.025"/></default>
  </default>
  <worldbody>
    <body name="base">
      <geom type="box" size="0.02 0.03 0.015" pos="0 0 0.015"/>
      <camera name="eye" pos="0.05 0 0.02" euler="3.14159 0 0" resolution="1280 720"/>
      <frame pos="0 0.005 0.03" euler="0 0 0">
        <body name="left_crank" pos="0 0.015 0">
          <joint name="left_crank" range="-0.8 0"/>
          <geom class="bar"/>
          <body name="left_pad" pos="0 0 0.05">
            <joint name="left_pad"/>
            <geom type="box" size="0.01 0.005 0.025" pos="0 -0.015 0.025"/>
          </body>
        </body>
        <body name="left_rocker">
          <joint name="left_rocker"/>
          <geom class="bar"/>
        </body>
      </frame>
      <frame pos="0 -0.005 0.03" euler="0 0 3.141592653589793">
        <body name="right_crank" pos="0 0.015 0">
          <joint name="right_crank" range="-0.8 0"/>
          <geom class="bar"/>
          <body name="right_pad" pos="0 0 0.05">
            <joint name="right_pad"/>
            <geom type="box" size="0.01 0.005 0.025" pos="0 -0.015 0.025"/>
          </body>
        </body>
        <body name="right_rocker">
          <joint name="right_rocker"/>
          <geom class="bar"/>
        </body>
      </frame>
    </body>
  </worldbody>
  <tendon>
    <fixed name="both"><joint joint="left_crank" coef="0.5"/><joint joint="right_crank" coef="0.5"/></fixed>
  </tendon>
  <equality>
    <connect body1="left_rocker" body2="left_pad" anchor="0 0 0.05"/>
    <connect body1="right_rocker" body2="right_pad" anchor="0 0 0.05"/>
  </equality>
  <actuator><position tendon="both" kp="10" forcerange="-2 2"/></actuator>
</mujoco>
