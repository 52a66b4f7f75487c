"""Shows one recorded frame in each episode. The robot is imaginary, and goes wherever it is sent."""

from collections.abc import Sequence
from pathlib import Path

from pyrua.bridge.frames.recordings import RecordedFrame, list_recordings
from pyrua.capabilities import Brief, Describing, Enumerated, Episodic, LivePictures, Simulated
from pyrua.contract import Image, JointCommand, Observation, Timing, Verdict
from pyrua.errors import unknown
from pyrua.hookspecs import BackendConfig

PERIOD = 0.02


class FramesBackend(Episodic, Describing, Enumerated, Simulated, LivePictures):
    """The seed is the frame's place in the folder, counted from 0."""

    _recording: RecordedFrame

    def __init__(self, config: BackendConfig) -> None:
        for name in config.options.keys() - {"folder"}:
            raise unknown("option of the frames backend", name, ["folder"])
        if "folder" not in config.options:
            raise ValueError("the frames backend needs --option folder=DIR")
        self._config = config
        self._folder = Path(str(config.options["folder"])).expanduser()
        self._readers = list_recordings(self._folder)
        self._positions = config.body.home
        self._time = 0.0

    def connect(self) -> Timing:
        self.reset(self._config.seed)
        return Timing(PERIOD, waits=True)

    def reset(self, seed: int) -> None:
        if not 0 <= seed < len(self._readers):
            last = len(self._readers) - 1
            raise ValueError(f"there is no frame {seed} in {self._folder}; give a seed from 0 to {last}")
        self._recording = self._readers[seed](self._config)
        self._positions = self._recording.positions
        self._time = 0.0

    def brief(self) -> Brief:
        return Brief(cameras=self._recording.cameras, cell=self._recording.cell)

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        pictures = self._recording.pictures
        for name in set(cameras) - pictures.keys():
            raise unknown("camera", name, pictures)
        images = {name: Image(*pictures[name], self._time) for name in cameras}
        return Observation(self._time, self._positions, (0.0,) * len(self._positions), images=images)

    def command(self, command: JointCommand) -> None:
        """Position channels take their values. A base, and fingers driven by force, stay as they are."""
        channels = self._config.body.space.channels
        self._positions = tuple(
            value if channel.kind == "position" else before
            for channel, value, before in zip(channels, command.values, self._positions, strict=True)
        )
        self._time += PERIOD

    def verdict(self) -> Verdict:
        return Verdict(False, "recorded frames have no task to judge")

    def hold(self) -> None:
        """Nothing moves without a command."""

    def close(self) -> None:
        """No file is kept open."""
