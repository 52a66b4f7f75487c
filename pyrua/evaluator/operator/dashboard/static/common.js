// Calls, messages and elements. Text from the evaluator is only ever set as textContent.
const token = new URLSearchParams(location.search).get("token");
const MESSAGE_MS = 8000;

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
let state = null;
let message = null; // what #said shows: when it was said, and whether it still applies to a state
let acting = false;

function make(tag, text = "", className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  element.append(...children);
  return element;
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

async function call(path, timeout, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(timeout),
  }).catch((error) => {
    throw new Error(error.name === "TimeoutError" ? "it does not answer" : "`pyrua dashboard` has ended");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// A message goes once `applies` is false of a later state. By default that is after a few seconds.
function say(text, tone, applies) {
  const at = performance.now();
  message = { at, applies: applies ?? (() => performance.now() - at < MESSAGE_MS) };
  Object.assign($("said"), { textContent: text, className: tone, hidden: false });
}

function expireMessage(polledAt) {
  if (message && polledAt > message.at && !message.applies(state)) $("said").hidden = true;
}

// One action at a time, so that requests which hang never use up the connections that Stop needs.
async function act(action, body, done) {
  if (acting) return say("The last action is still under way.", "warn");
  acting = true;
  try {
    const answer = await call(`/${action}`, 60000, body);
    say(...(typeof done === "string" ? [done, "good"] : done(answer)));
  } catch (error) {
    say(`Could not ${action}: ${error.message}`, "bad");
  } finally {
    acting = false;
  }
}

let audio = null;
for (const gesture of ["pointerup", "keyup"]) addEventListener(gesture, () => (audio ??= new AudioContext()));

// Browsers allow sound only once the page has been touched.
function beep(hertz) {
  if (!audio) return;
  const tone = new OscillatorNode(audio, { frequency: hertz });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.25);
}
