// Text from the evaluator is only ever set as textContent.
const token = new URLSearchParams(location.search).get("token");
const POLL = 200, PATIENCE = 1500, FRAME_PATIENCE = 3000; // milliseconds
const NEAR = 0.03; // the share of a joint's range that counts as near its limit
const TONES = { refusal: "bad", error: "bad", halt: "warn", request: "warn", notice: "warn", episode: "plain", trial: "plain" };
const ANSWERS = { help: "Reply", reset: "The scene is ready", move: "Allow the move" };

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
let state = null, framed = 0, fading;

function make(tag, text = "", className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  element.append(...children);
  return element;
}

async function call(path, patience, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  }).catch((error) => {
    throw new Error(error.name === "TimeoutError" ? "it does not answer" : "`pyrua dashboard` has ended");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function say(text, tone) {
  Object.assign($("said"), { textContent: text, className: tone, hidden: false });
  clearTimeout(fading);
  if (tone !== "bad") fading = setTimeout(() => ($("said").hidden = true), 8000);
}

async function act(action, body, done) {
  try {
    const answer = await call(`/${action}`, 60000, body);
    say(...(typeof done === "string" ? [done, "good"] : done(answer)));
  } catch (error) {
    say(`Could not ${action}: ${error.message}`, "bad");
  }
}

async function stop() {
  say("Stopping.", "warn");
  try {
    if (!(await call("/stop", 5000, {})).stopped) throw new Error("a joint still moves");
    say("Stopped: the robot is measured at rest.", "good");
  } catch (error) {
    say(`The stop is NOT confirmed: ${error.message}. Use the e-stop.`, "bad");
  }
}

// Keeps one element for each key, so that what is being typed or selected survives a refresh.
function list(parent, items, key, create, update = () => {}) {
  const old = new Map([...parent.children].map((element) => [element.dataset.key, element]));
  const wanted = new Set(items.map(key));
  for (const [name, element] of old) if (!wanted.has(name)) element.remove();
  items.forEach((item, index) => {
    const element = old.get(key(item)) ?? parent.insertBefore(create(item), parent.children[index] ?? null);
    element.dataset.key = key(item);
    update(element, item);
  });
}

function gauge(name) {
  return make("div", "", "", make("span", name), make("span", "", "track", make("i")), make("output"));
}

function showJoint(row, { name, kind, unit, min, max }) {
  const value = state.joints[name], bounded = kind === "position" && min !== null && max !== null;
  const share = bounded ? Math.min(Math.max((value - min) / (max - min), 0), 1) : 0.5;
  row.className = !bounded ? "unbounded" : unit === "rad" && Math.abs(share - 0.5) > 0.5 - NEAR ? "near" : "";
  const digits = unit === "rad" ? 2 : 3;
  if (bounded) Object.assign(row.children[1].dataset, { min: min.toFixed(digits), max: max.toFixed(digits) });
  row.querySelector("i").style.left = `${100 * share}%`;
  row.lastChild.textContent = `${(+value.toFixed(3) + 0).toFixed(3)} ${kind === "effort" ? "m" : unit.split("/")[0]}`;
}

function showBudget(row, [, used, limit]) {
  const whole = (number) => Math.round(number).toLocaleString("en");
  row.className = !limit ? "unbounded" : used > 0.9 * limit ? "near" : "";
  row.querySelector("i").style.width = `${limit ? Math.min(100 * used / limit, 100) : 0}%`;
  row.lastChild.textContent = limit ? `${whole(used)} of ${whole(limit)}` : `${whole(used)}, no limit`;
}

function request({ id, kind, message }) {
  const form = $("request").content.firstElementChild.cloneNode(true);
  const [grant, refuse] = form.querySelectorAll("button"), input = form.querySelector("input");
  const answer = (granted) =>
    act("reply", { id, granted, message: input.value || (granted ? "Done." : "No.") }, `Answered request ${id}.`);
  form.querySelector("b").textContent = `${id} (${kind})`;
  form.querySelector("span").textContent = message;
  form.onsubmit = (event) => (event.preventDefault(), answer(true));
  Object.assign(refuse, { onclick: () => answer(false), hidden: kind === "help" });
  grant.textContent = ANSWERS[kind];
  if (kind === "verdict") {
    [grant.textContent, refuse.textContent, input.placeholder] = ["Success", "Failure", "Reason for the verdict"];
    [grant.onclick, refuse.onclick] = [true, false].map((success) => () => judge(success, input));
    [grant.type, form.onsubmit] = ["button", (event) => event.preventDefault()]; // Enter must not judge
  }
  return form;
}

function verdict({ success, reason }) {
  return [`${success ? "Success" : "Failure"}: ${reason}`, success ? "good" : "warn"];
}

async function judge(success, input) {
  await act("verdict", { success, reason: input.value }, verdict);
  input.value = "";
}

function event({ time, kind, sender, text }) {
  const clock = new Date(time * 1000).toLocaleTimeString("en-GB");
  const item = make("li", "", TONES[kind] ?? "", make("time", clock), make("span", kind), make("span", text));
  item.title = sender;
  return item;
}

function flags() {
  const armed = state.armed_for ? `armed for ${Math.ceil(state.armed_for / 60)} min` : "armed";
  return [
    [state.physical ? state.backend : `simulation: ${state.backend}`, "plain"],
    state.armed ? [armed, "warn"] : ["disarmed", "good"],
    state.moving ? [`moving: ${state.mover ?? ""}`.slice(0, 60), "warn"] : ["at rest", "plain"],
    state.fault && [`fault: ${state.fault}`, "bad"],
  ].filter(Boolean);
}

function show() {
  const open = state.requests.filter((each) => each.kind !== "trial"), run = state.run_dir;
  document.title = `${open.length ? `(${open.length}) ` : ""}${state.robot} · pyrua`;
  $("robot").textContent = [state.robot, state.variant].filter(Boolean).join(" ");
  $("episode").textContent = state.episode + (state.over ? `, over: ${state.over}` : "");
  $("task").textContent = state.instruction ?? "";
  [$("arm").disabled, $("disarm").disabled, $("recover").hidden] = [state.armed, !state.armed, !state.fault];
  [$("judging").hidden, $("judge").hidden] = [state.judge !== "operator", state.judge === "operator"];
  $("asked").hidden = !open.length;
  list($("flags"), flags(), String, ([text, tone]) => make("span", text, tone));
  list($("requests"), open, ({ id }) => run + id, request);
  list($("joints"), state.channels, ({ name }) => name, ({ name }) => gauge(name), showJoint);
  list($("budgets"), state.budgets, ([name]) => name, ([name]) => gauge(name), showBudget);
  list($("events"), [...state.events].reverse(), ({ id }) => run + id, event);
  const age = Date.now() - framed, blind = framed > 0 && age > FRAME_PATIENCE;
  $("seen").classList.toggle("blind", blind);
  if (blind && !$("blind").textContent) $("blind").textContent = "are not live";
}

async function followState() {
  for (;; await sleep(POLL)) {
    try {
      state = await call("/state", PATIENCE);
      show();
      document.body.className = "";
    } catch (error) {
      document.body.className = "lost";
      document.title = "LOST · pyrua";
      $("lost").textContent = `Lost the evaluator: ${error.message}. What is below is old. Use the e-stop if the robot moves.`;
    }
  }
}

async function followFrames() {
  for (;; await sleep(POLL)) {
    if (document.hidden) continue;
    try {
      const frames = Object.entries(await call("/frames", 30000));
      const create = ([name]) => make("figure", "", "", Object.assign(make("img"), { alt: name }), make("figcaption", name));
      list($("cameras"), frames, ([name]) => name, create, (figure, [, jpeg]) => {
        const source = `data:image/jpeg;base64,${jpeg}`;
        if (figure.firstChild.src !== source) figure.firstChild.src = source;
      });
      [framed, $("blind").textContent] = [Date.now(), ""];
    } catch (error) {
      [framed, $("blind").textContent] = [1, `are not live: ${error.message}`];
    }
  }
}

$("stop").onpointerdown = stop; // a finger that slides off still stops
$("stop").onclick = (click) => click.detail || stop(); // from the keyboard
addEventListener("keydown", (key) => key.key === "Escape" && !key.repeat && stop(), true);
$("arm").onclick = ({ target }) => { // a real robot takes two presses; a dialog would block Stop
  if (!state.physical || target.textContent !== "Arm") return act("arm", {}, "Armed.");
  target.textContent = "Press again to arm";
  setTimeout(() => (target.textContent = "Arm"), 4000);
};
$("disarm").onclick = () => act("disarm", {}, ({ stopped }) =>
  stopped ? ["Disarmed.", "good"] : ["Disarmed, but the stop is NOT confirmed. Use the e-stop.", "bad"]);
$("recover").onclick = () => act("recover", {}, ({ fault }) => (fault ? [fault, "bad"] : ["No fault remains.", "good"]));
$("reset").onclick = () => act("reset", {}, ({ episode }) => [`Episode ${episode} has begun.`, "good"]);
$("judge").onclick = () => act("verdict", {}, verdict);
$("success").onclick = () => judge(true, $("reason"));
$("failure").onclick = () => judge(false, $("reason"));
$("said").onclick = () => ($("said").hidden = true);
followState();
followFrames();
