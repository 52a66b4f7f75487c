<!-- A made-up arm with the features that MJCF has and URDF lacks. Angles are in degrees. -->
<mujoco model="arm">
  <default>
    <joint axis="0 1 0" range="-125 125"/>
    <position kp="100" forcerange="-40 40"/>
    <default class="roll"><joint axis="0 0 1" range="-175 175"/></default>
  </default>
  <asset>
    <mesh name="wedge" vertex="-4 -4 0  4 -4 0  4 4 0  -4 4 0  -4 0 8  4 0 8" scale="0.01 0.01 0.01"/>
  </asset>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <camera name="over head" pos="0.4 0 0.9" fovy="60"/>
    <camera name="away" pos="0 0 1" euler="180 0 0"/>
    <body name="ball" pos="0.5 0 0.02"><freejoint/><geom size="0.02"/></body>
    <body name="base">
      <geom type="mesh" mesh="wedge"/>
      <body name="turret" pos="0 0 0.08" euler="0 0 20">
        <joint name="pan" class="roll" ref="20"/>
        <geom type="cylinder" size="0.035 0.03" pos="0 0 0.03"/>
        <body name="upper" pos="0 0 0.12">
          <joint name="shoulder" pos="0 0 -0.02"/>
          <geom type="capsule" size="0.025" fromto="0 0 0 0 0 0.27"/>
          <body name="fore" pos="0 0 0.3">
            <joint name="elbow" range="-150 150"/>
            <geom type="ellipsoid" size="0.02 0.02 0.12" pos="0 0 0.14"/>
            <body name="wrist" pos="0 0 0.3">
              <joint name="twist" class="roll"/>
              <joint name="bend"/>
              <geom size="0.02"/>
              <body pos="0 0 0.05">
                <joint name="roll" class="roll"/>
                <geom type="cylinder" size="0.02 0.01" pos="0 0 0.01"/>
                <site name="attachment_site" pos="0 0 0.02"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="pan" ctrlrange="-2 2.5"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="twist"/>
    <position joint="bend"/>
    <motor joint="roll" gear="3" ctrlrange="-2 2"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0.5 0 0.02 1 0 0 0  0 0.1 1.6 0 1.44 0"/>
    <key name="sunk" qpos="0.5 0 0.02 1 0 0 0  0 2 0.5 0 0 0"/>
  </keyframe>
</mujoco>
