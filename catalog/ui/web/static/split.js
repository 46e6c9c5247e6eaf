// Refreshes the pieces while the user types. Loading an engine takes seconds, so only one request
// is under way at a time, and what was typed meanwhile follows it.
const form = document.getElementById("split");
const notice = document.getElementById("status");
const splits = () => document.getElementById("splits");
const SLOW_MILLISECONDS = 600;
let underWay = false;
let isOutdated = false;

// Browsers refuse a longer address, so the server would never get to say what is wrong.
const LONGEST_ADDRESS = 1_000_000;
const typed = () => new URLSearchParams(new FormData(form));
const isTooLong = (query) => String(query).length > LONGEST_ADDRESS;

async function piecesFor(query) {
  if (isTooLong(query)) {
    const longest = Number(form.dataset.longest).toLocaleString("en");
    const textContent = `This page takes ${longest} characters. Shorten the text, or use \`tokcat encode\`.`;
    return [Object.assign(document.createElement("p"), { id: "message", className: "notice", textContent })];
  }
  const response = await fetch(`/split?${query}&only=pieces`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.querySelector("#splits")?.childNodes ?? page.querySelectorAll("#message");
}

async function refresh() {
  isOutdated = true;
  if (underWay) return;
  underWay = true;
  splits().ariaBusy = "true";
  const slow = setTimeout(() => (notice.textContent = "Loading the tokenizers…"), SLOW_MILLISECONDS);
  try {
    while (isOutdated) {
      isOutdated = false;
      const query = typed();
      splits().replaceChildren(...(await piecesFor(query)));
      if (!isOutdated && !isTooLong(query)) remember(query);
    }
    notice.textContent = "";
  } catch {
    splits().replaceChildren();
    notice.textContent = "The server does not answer.";
  }
  clearTimeout(slow);
  splits().ariaBusy = "false";
  underWay = false;
}

// Browsers refuse an address that changes as often as keys are pressed.
let remembering;
function remember(query) {
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `/split?${query}`), 400);
}

form.elements.text.addEventListener("input", refresh);
form.addEventListener("change", (event) => event.target.name !== "text" && refresh());
form.addEventListener("submit", (event) => isTooLong(typed()) && event.preventDefault());
if ("pending" in splits().dataset) refresh();
