// Polls the evaluator, and wires the buttons.
const POLL_MS = 200;
const STATE_TIMEOUT_MS = 1500;
const STOP_TIMEOUT_MS = 12000;
const SPEEDS = [0.05, 0.1, 0.25, 0.5, 0.75, 1];
let stopping = false;
let alarms = [];

function stopMessage({ failure }, done) {
  const until = performance.now() + MESSAGE_MS; // then the line beneath it shows again, with any fault
  const holds = (now) => !now.armed && now.motion === "at rest" && performance.now() < until;
  if (!failure) return [`${done}: the robot is measured at rest, and disarmed.`, "good", holds];
  const text = `The stop is NOT confirmed: ${failure}. Use the e-stop if the robot moves.`;
  return [text, "bad", (now) => now.armed || now.motion !== "at rest"];
}

async function stop() {
  cancelConfirmation();
  if (stopping) return;
  stopping = true;
  say("Stopping.", "warn");
  setTimeout(() => (stopping = false), 300);
  const answer = await call("/stop", STOP_TIMEOUT_MS, {}).catch((error) => ({ failure: error.message }));
  say(...stopMessage(answer, "Stopped"));
}

function arm() {
  const question = state.armed ? "Extend the arming?" : "Is everyone clear of the robot?";
  confirmFirst(question, state.armed ? "Yes, extend" : "Yes, arm", () =>
    act("arm", {}, () => ["Armed.", "good", () => false]));
}

function reset() {
  const { episode } = state;
  const question = state.judge === "operator"
    ? `End episode ${episode}? With no verdict, an evaluation counts it as failed.`
    : `End episode ${episode}, and lay out a new scene?`;
  confirmFirst(question, "Yes, reset", () =>
    act("reset", { episode }, (answer) => [`Episode ${answer.episode} has begun.`, "good"]));
}

function showSpeed() {
  const shares = [...new Set([...SPEEDS, state.speed])].sort((a, b) => a - b);
  list($("speed"), shares, String, (share) => new Option(`Speed ${Math.round(100 * share)}%`, share));
  if (document.activeElement !== $("speed") && !acting) $("speed").value = state.speed;
}

function soundAlarms() {
  const now = [state.fault, armingEnds() && "ending", state.disarmed_by === "the arming expired" && "ended"];
  if (now.some((alarm) => alarm && !alarms.includes(alarm))) beep(330);
  alarms = now;
}

function show() {
  $("view").hidden = !state.view;
  if (state.view) $("view").href = state.view;
  const open = state.requests.filter((each) => each.kind !== "trial");
  const run = state.run_dir;
  const [text, tone] = standing();
  const marks = [state.fault && "FAULT", open.length && `(${open.length})`, state.dry_run && "Dry run:"];
  document.title = [...marks.filter(Boolean), `${state.robot} · pyrua`].join(" ");
  document.body.className = state.dry_run ? "dry-run" : "";
  Object.assign($("standing"), { textContent: text, className: tone });
  $("robot").textContent = [state.robot, state.variant].filter(Boolean).join(" ");
  $("backend").textContent = `${state.physical ? "real robot" : "simulation"} (${state.backend})`;
  $("episode").textContent = state.episode + (state.over ? `, over: ${state.over}` : "");
  $("task").textContent = state.instruction ?? "";
  $("arm").textContent = state.armed && state.armed_for ? "Extend" : "Arm";
  $("arm").disabled = Boolean(state.fault) || (state.armed && !state.armed_for);
  $("disarm").disabled = !state.armed;
  $("recover").disabled = !state.fault;
  $("judging").hidden = state.judge !== "operator";
  $("judge").hidden = state.judge === "operator";
  const drawn = state.dry_run && !state.confirm && state.last_move ? [state.last_move] : [];
  $("drawn").hidden = !drawn.length;
  list($("drawing"), drawn, (move) => run + move, (move) => drawing(move));
  list($("flags"), flags(), String, ([words, className]) => make("span", words, className));
  list($("tools"), state.tools, (tool) => tool.arm, () => make("p"), showTool);
  list($("joints"), state.channels, ({ name }) => name, ({ name }) => gauge(name), showJoint);
  list($("budgets"), state.budgets, ([name]) => name, ([name]) => gauge(name), showBudget);
  list($("events"), [...state.events].reverse(), ({ id }) => run + id, eventRow);
  showRequests(open);
  showSpeed();
  soundAlarms();
}

function showLost(error) {
  if (document.body.className !== "lost") {
    beep(330);
    if (!stopping && !$("said").textContent.includes("NOT")) $("said").hidden = true;
  }
  document.body.className = "lost";
  document.title = "LOST · pyrua";
  $("lost").textContent = `Lost the evaluator: ${error.message}. What is below is old. Use the e-stop if the robot moves.`;
}

async function followState() {
  for (;; await sleep(POLL_MS)) {
    const polledAt = performance.now();
    try {
      state = await call("/state", STATE_TIMEOUT_MS);
      show();
      expireMessage(polledAt);
    } catch (error) {
      showLost(error);
    }
  }
}

async function followFrames() {
  for (;; await sleep(POLL_MS)) {
    const frames = document.hidden ? null : await call("/frames", 10000).catch(() => null);
    if (frames) list($("cameras"), frames, ({ name }) => name, cameraFigure, showCamera);
  }
}

$("stop").onpointerdown = stop; // a finger that slides off still stops
$("stop").onclick = (click) => click.detail || stop(); // from the keyboard
addEventListener("keydown", (key) => key.key === "Escape" && !key.repeat && stop(), true);
$("disarm").onclick = () => (acting ? stop() : act("disarm", {}, (answer) => stopMessage(answer, "Disarmed")));
$("speed").onchange = ({ target }) => {
  act("speed", { share: +target.value }, ({ speed }) => [`Moving at ${Math.round(100 * speed)}% speed.`, "good"]);
  target.blur();
};
$("badge").onclick = () => $("asked").scrollIntoView();
$("arm").onclick = arm;
$("reset").onclick = reset;
$("no").onclick = cancelConfirmation;
$("judge").onclick = () => act("verdict", {}, verdictMessage);
deliberate($("recover"), () => act("recover", {}, ({ fault }) => (fault ? [fault, "bad"] : ["No fault remains.", "good"])));
deliberate($("success"), () => judge(true, $("reason")));
deliberate($("failure"), () => judge(false, $("reason")));
$("said").onclick = () => ($("said").hidden = true);
followState();
followFrames();
