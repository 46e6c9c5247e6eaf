// Adds and removes messages. The server does the rest when the form is sent.
const form = document.getElementById("chat");
const messages = document.getElementById("messages");
const add = document.getElementById("add");
const notice = document.getElementById("status");
// Browsers refuse a longer address, so the server would never get to say what is wrong.
const LONGEST_ADDRESS = 1_000_000;

function renumber() {
  [...messages.children].forEach((row, place) => {
    const [role, text, remove] = row.children;
    const number = place + 1;
    role.name = `role${number}`;
    role.setAttribute("aria-label", `Role of message ${number}`);
    text.name = `text${number}`;
    text.setAttribute("aria-label", `Message ${number}`);
    remove.setAttribute("aria-label", `Remove message ${number}`);
    remove.hidden = false;
    remove.disabled = messages.children.length === 1;
  });
}

add.addEventListener("click", () => {
  const last = messages.lastElementChild;
  const row = last.cloneNode(true);
  const [role, text] = row.children;
  role.value = last.firstElementChild.value === "user" ? "assistant" : "user";
  text.value = "";
  text.rows = 1;
  messages.append(row);
  renumber();
  text.focus();
});

messages.addEventListener("click", (event) => {
  if (!event.target.matches(".remove")) return;
  const row = event.target.parentElement;
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  row.remove();
  renumber();
  neighbour.querySelector("textarea").focus();
});

messages.addEventListener("input", ({ target }) => {
  if (!target.matches("textarea")) return;
  target.rows = Math.max(target.rows, Math.min(target.value.split("\n").length, 10));
});

form.elements.json.addEventListener("input", (event) => {
  document.getElementById("replaced").hidden = !event.target.value.trim();
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});

form.addEventListener("submit", (event) => {
  if (String(new URLSearchParams(new FormData(form))).length <= LONGEST_ADDRESS) {
    notice.textContent = form.elements.tokens.checked ? "Loading the tokenizers…" : "";
    return;
  }
  event.preventDefault();
  const longest = Number(form.dataset.longest).toLocaleString("en");
  const message = Object.assign(document.createElement("p"), { id: "message", className: "notice" });
  message.textContent = `This page takes ${longest} characters. Use \`tokcat chat\` for a longer conversation.`;
  document.getElementById("mistake").replaceChildren(message);
  message.scrollIntoView();
});

// Neither going back to the page nor sending the same form again loads it anew.
for (const type of ["pageshow", "popstate"]) addEventListener(type, () => (notice.textContent = ""));
add.hidden = false;
renumber();
