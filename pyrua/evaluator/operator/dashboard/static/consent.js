// Requests and confirmations. A yes is one deliberate press, on a button that has been in its place a while.
const READING_MS = 700;
const CONFIRMATION_MS = 10000;
const ANSWERS = { help: "Reply", reset: "The scene is ready", move: "Allow the move", verdict: "Success" };
let confirmationTimer;

// Neither Enter nor the second click of a double click presses it.
function deliberate(button, action) {
  button.onkeydown = (key) => {
    if (key.key === "Enter" || key.repeat) key.preventDefault();
  };
  button.onclick = (click) => {
    if (click.detail <= 1) action();
  };
}

function disableBriefly(buttons) {
  for (const button of buttons) {
    button.disabled = true;
    clearTimeout(button.timer);
    button.timer = setTimeout(() => (button.disabled = false), READING_MS);
  }
}

// A dialog would block Stop, so the question stands in the page.
function confirmFirst(question, answer, action) {
  $("question").textContent = question;
  $("yes").textContent = answer;
  $("asking").classList.remove("idle");
  disableBriefly([$("yes")]);
  deliberate($("yes"), () => {
    cancelConfirmation();
    action();
  });
  clearTimeout(confirmationTimer);
  confirmationTimer = setTimeout(cancelConfirmation, CONFIRMATION_MS);
}

function cancelConfirmation() {
  $("asking").classList.add("idle");
  $("yes").onclick = null;
}

function verdictMessage({ success, reason }) {
  return [`${success ? "Success" : "Failure"}: ${reason}`, success ? "good" : "warn"];
}

async function judge(success, input) {
  await act("verdict", { success, reason: input.value, episode: state.episode }, verdictMessage);
  input.value = "";
}

function drawing(move, loaded = () => {}) {
  const image = Object.assign(make("img", "", "drawing"), { alt: `The path of move ${move}`, onload: loaded });
  call(`/drawing?${move}`, 5000).then((jpeg) => (image.src = `data:image/jpeg;base64,${jpeg}`), () => {});
  return image;
}

function requestForm({ id, kind, message, move }) {
  const form = $("request").content.firstElementChild.cloneNode(true);
  const [grant, refuse] = form.querySelectorAll("button");
  const input = form.querySelector("input");
  const reply = (granted) => {
    const verb = !granted ? "Refused" : kind === "help" ? "Answered" : "Allowed";
    act("reply", { id, granted, message: input.value }, `${verb} request ${id}.`);
  };
  form.querySelector("b").textContent = `${id} (${kind})`;
  form.querySelector("span").textContent = message;
  if (move) form.firstElementChild.after(drawing(move, pauseRequests));
  grant.textContent = ANSWERS[kind];
  refuse.hidden = kind === "help";
  if (kind === "verdict") {
    refuse.textContent = "Failure";
    input.placeholder = "Reason for the verdict";
  }
  const answer = kind === "verdict" ? (success) => judge(success, input) : reply;
  deliberate(grant, () => answer(true));
  deliberate(refuse, () => answer(false));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (kind !== "help") say(`Text does not answer this. Press ${grant.textContent} or ${refuse.textContent}.`, "warn");
    else if (input.value.trim()) reply(true);
  };
  return form;
}

// When a request comes or goes the others move, and a click may be meant for what was there before.
function pauseRequests() {
  disableBriefly($("requests").querySelectorAll("button"));
}

function showRequests(open) {
  const key = ({ id }) => state.run_dir + id;
  const before = [...$("requests").children].map((form) => form.dataset.key);
  list($("requests"), open, key, requestForm);
  if (String(before) !== String(open.map(key))) pauseRequests();
  if (open.some((request) => !before.includes(key(request)))) beep(880);
  $("asked").classList.toggle("waiting", open.length > 0);
  $("badge").disabled = !open.length;
  $("badge").textContent = open.length === 1 ? "1 request" : `${open.length} requests`;
}
