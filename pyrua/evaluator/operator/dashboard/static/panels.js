// The parts of the page that only show something.
const NEAR = 0.03; // the share of a joint's range that counts as near its limit
const ARMING_NOTICE = 120; // seconds
const MAX_PICTURE_AGE = 3; // seconds
const TONES = {
  refusal: "bad", error: "bad", refused: "bad", failure: "bad", allowed: "good", success: "good",
  halt: "warn", request: "warn", notice: "warn", disarmed: "warn", episode: "plain", trial: "plain",
};

const fixed = (number, digits) => (+number.toFixed(digits) + 0).toFixed(digits); // never "-0.000"
const armingEnds = () => state.armed_for !== null && state.armed_for < ARMING_NOTICE;

function gauge(name) {
  return make("div", "", "", make("span", name), make("span", "", "track", make("i")), make("output"));
}

function showJoint(row, channel) {
  const { name, kind, unit, min, max } = channel;
  const value = kind === "velocity" ? state.velocities[state.channels.indexOf(channel)] : state.joints[name];
  const bounded = kind !== "effort" && min !== null && max !== null;
  const share = bounded ? Math.min(Math.max((value - min) / (max - min), 0), 1) : 0.5;
  const near = unit === "rad" && Math.abs(share - 0.5) > 0.5 - NEAR;
  row.className = !bounded ? "unbounded" : near ? "near" : "";
  const digits = unit === "m" ? 3 : 2;
  if (bounded) Object.assign(row.children[1].dataset, { min: min.toFixed(digits), max: max.toFixed(digits) });
  row.querySelector("i").style.left = `${100 * share}%`;
  row.lastChild.textContent = state.motion === "unknown" ? "unknown" : `${fixed(value, 3)} ${kind === "effort" ? "m" : unit}`;
}

function showTool(row, { arm, position, opening, grasped }) {
  const parts = [position.map((value, axis) => `${"xyz"[axis]} ${fixed(value, 3)}`).join(", ") + " m"];
  if (opening !== null) parts.push(`opening ${fixed(1000 * opening, 0)}\u00a0mm`);
  if (grasped !== null) parts.push(grasped ? "grasping" : "no grasp");
  row.textContent = `${arm}: ${state.motion === "unknown" ? "unknown" : parts.join(" · ")}`;
}

function showBudget(row, [, used, limit]) {
  const whole = (number) => Math.round(number).toLocaleString("en");
  row.className = !limit ? "unbounded" : used > 0.9 * limit ? "near" : "";
  row.querySelector("i").style.width = `${limit ? Math.min(100 * used / limit, 100) : 0}%`;
  row.lastChild.textContent = limit ? `${whole(used)} of ${whole(limit)}` : `${whole(used)}, no limit`;
}

function eventRow({ time, kind, sender, text, count }) {
  const clock = new Date(time * 1000).toLocaleTimeString("en-GB");
  const words = count > 1 ? `${text} (${count} times)` : text;
  const item = make("li", "", TONES[kind] ?? "", make("time", clock), make("span", kind), make("span", words));
  item.title = sender;
  return item;
}

function cameraFigure({ name }) {
  const figure = make("figure", "", "", Object.assign(make("img"), { alt: name }), make("figcaption"));
  const toggle = () => {
    for (const other of $("cameras").children) other.classList.toggle("large", other === figure && !other.matches(".large"));
  };
  return Object.assign(figure, { tabIndex: 0, onclick: toggle, onkeyup: (key) => key.key === "Enter" && toggle() });
}

function showCamera(figure, { name, jpeg, age, error }) {
  const source = `data:image/jpeg;base64,${jpeg}`;
  if (jpeg && figure.firstChild.src !== source) figure.firstChild.src = source;
  figure.classList.toggle("dead", Boolean(error) || age > MAX_PICTURE_AGE);
  const when = age === null ? "no picture yet" : `${age.toFixed(age < 10 ? 1 : 0)} s old`;
  figure.lastChild.textContent = [name, when, error].filter(Boolean).join(" · ");
}

function flags() {
  const left = state.armed_for;
  const time = !left ? "" : armingEnds() ? ` for ${Math.ceil(left)} s` : ` for ${Math.ceil(left / 60)} min`;
  const motion = {
    moving: [state.mover ? `moving: ${state.mover}`.slice(0, 40) : "moving", "warn"],
    unknown: ["state unknown", "bad"],
  }[state.motion] ?? [state.motion, "plain"];
  return [
    state.armed ? [`armed${time}`, armingEnds() ? "bad" : "warn"] : ["disarmed", "good"],
    motion,
    state.fault && ["fault", "bad"],
    state.dry_run && ["dry run", "mode"],
    state.confirm && ["confirm each move", "mode"],
    state.guided && ["hand guiding", "mode"],
  ].filter(Boolean);
}

// The line under the header, which is true for as long as it shows.
function standing() {
  if (state.fault) return [`Fault: ${state.fault}`, "bad"];
  if (state.guided) return ["Hand guiding: the arm can be moved by hand. Support it.", "mode"];
  if (armingEnds()) return ["The arming is about to end, which stops the robot. Extend it to go on.", "warn"];
  if (!state.armed) return [`Disarmed${state.disarmed_by ? `: ${state.disarmed_by}` : ""}. Nothing moves until you arm it.`, "plain"];
  if (state.dry_run) return ["Dry run: the robot does not move. Joints and tools show where it would be.", "mode"];
  return [state.confirm ? "Armed: each move waits for you to allow it." : "Armed: the robot may move at any moment.", "plain"];
}
