"""The public Python API: every name that the manual shows, or that pyrua has written onto a user's disk.

The API reference and the compatibility test both come from this list, and built-in plugins import nothing
else. A name here keeps its module and its arguments. Any other name is private, and may change.
"""

# By section of the reference, then by module. `pyrua.__all__` has the names that need no submodule.
PUBLIC: dict[str, dict[str, str]] = {
    "Backends": {
        "pyrua.capabilities": "Brief Episodic Describing Enumerated Hosted Simulated Replayable LivePictures "
        "SelfCalibrated Exclusive Unramped Powered Guidable Recoverable Parkable BackendWrapper capability",
        "pyrua.hookspecs": "BackendFactory Service ServiceCall hookimpl",
        "pyrua.bridge.environment": "Environment EnvironmentSpec",
        "pyrua.testing": "Finding backend_findings check_backend check_plugin findings",
    },
    "Simulator tasks": {
        "pyrua.sim.task": "Task States has_hand has_arm is_mobile conclude conclude_all unsettled "
        "not_in not_on outside tilted",
        "pyrua.sim.scene": "Item ItemState Scene Mount Latch Solid",
        "pyrua.sim.patterns": "Pattern",
        "pyrua.sim.scans": "Scan",
        "pyrua.body.meshes": "Lathe",
        "pyrua.sim.layout": "Layout NoRoom",
        "pyrua.sim.things": "COLORS box slab disc block open_box handle brick tray distractor",
        "pyrua.sim.backend": "SimBackend",
    },
    "Hardware": {
        "pyrua.hardware": "Device Diagnosis Driver JointLimits Reading READY_DRIVERS",
        "pyrua.hardware.backend": "HardwareBackend",
        "pyrua.hardware.tables": "about Address Port",
        "pyrua.hardware.grippers": "Order Orders joint_at opening_at",
        "pyrua.hardware.process": "ChildProcess",
        "pyrua.hardware.ros": "RosbridgeClient INSTALL JOINT_STATE Message Url examine_subscribers",
        "pyrua.hardware.cameras.driver": "CameraDriver CameraFrame Lens Stream opencv_lens",
        "pyrua.hardware.rehearsal": "Emulator Stage",
        "pyrua.body.description": "read_description",
    },
    "Benchmarks that call a policy server": {
        "pyrua.bridge.benchmark": "Benchmark Conversation bridged",
        "pyrua.bridge.translator": "Translator Raw",
        "pyrua.bridge.keymap": "Gripper KeyMap",
        "pyrua.bridge.hosted": "Bridge",
        "pyrua.bridge.host": "Host",
        "pyrua.bridge.openpi": "OpenpiServer",
        "pyrua.bridge.clients": "OpenpiClient XPolicyLabClient",
        "pyrua.bridge.wire": "find numbers",
        "pyrua.bridge.pictures": "benchmark_pose decode_jpeg fitted mounted picture",
        "pyrua.bridge.folder": "HostedModel NAME write_policy",
        "pyrua.bridge.policies": "Choice",
        "pyrua.cli.benchmarks": "benchmark_commands xpolicylab_commands",
    },
    "Agents and programs": {
        "pyrua.api.robot": "connect RobotBase",
        "pyrua.agents.job": "Agent Budgets Job Runtime",
        "pyrua.episodes.policy": "Policy",
        "pyrua.episodes.store": "Trial",
        "pyrua.agents.scripted": "scripted_model Call Fail Say Shell",
        "pyrua.training.regression": "assert_close recorded",
        "pyrua.registry": "read_plugin_settings",
    },
    "Simulations and environments": {
        "pyrua.episodes.connection": "connect SimulatedRobot Operator",
        "pyrua.episodes.environment": "make_env RobotEnv",
    },
    "Tools": {
        "pyrua.tools.util.robot": "Robot",
        "pyrua.results": "Box JointsMoved Motion Moved",
        "pyrua.motion.ik": "solve solutions",
        "pyrua.motion.kinematics": "Kinematics",
        "pyrua.motion.collision": "Collider",
        "pyrua.motion.transforms": "Array angle_between from_quat rotation_vector to_matrix to_quat "
        "transform vec3",
    },
    "What a workspace's copied tools import": {
        "pyrua.contract": "Grip JointCommand Observation Run StopCondition Values Wait",
        "pyrua.errors": "Disarmed PyruaError Refused Stopped ToolError unknown",
        "pyrua.specs": "Area Arm Base Body Camera Cell CoupledLimit Hand Joint Mimic Pose Quat Shape Vec3",
        "pyrua.protocol": "Episode Snapshot unpack_observation",
        "pyrua.client.link": "Link plain",
        "pyrua.client.session": "Session to_json",
        "pyrua.client.recorded": "check_new_test observation_files source_of_test",
    },
}

# What workspaces, saved tests and policy folders run with `python -m`.
ENTRY_POINTS = ("pyrua.cli", "pyrua.client", "pyrua.api.program", "pyrua.training.regression")
