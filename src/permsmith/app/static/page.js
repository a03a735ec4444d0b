// The page works without this script. It shows changes at once, and follows long work.
"use strict";

const form = document.getElementById("form");
let timer, isLeaving, isPressing;

// Make the page equal to a fresh one, but leave alone what is equal, so that the focus stays.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  const { value, checked } = fresh;
  if (!old.isEqualNode(fresh)) {
    for (const name of old.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const attribute of fresh.attributes) old.setAttribute(attribute.name, attribute.value);
    const olds = [...old.childNodes], news = [...fresh.childNodes];
    news.forEach((child, i) => (olds[i] ? morph(olds[i], child) : old.append(child)));
    olds.slice(news.length).forEach((child) => child.remove());
  } else if (!old.matches("input, select, textarea")) {
    const news = fresh.querySelectorAll("input, select, textarea");
    old.querySelectorAll("input, select, textarea").forEach((each, i) => morph(each, news[i]));
  }
  if (old.type === "checkbox") old.checked = checked;
  else if (old.matches("input, select, textarea") && !isPrivate(old) && old.value !== value) {
    old.value = value;
  }
}

function isPrivate(control) {
  return control.type === "password" || control.type === "file";
}

function entries() {
  const data = new FormData(form);
  for (const control of form.elements) {
    if (control.type === "password") data.delete(control.name);
  }
  return new URLSearchParams([...data].filter(([, value]) => typeof value === "string"));
}

async function load(options) {
  const offline = document.getElementById("offline");
  try {
    const response = await fetch(location.pathname, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    offline.hidden = true;
    return [page, response.url];
  } catch (error) {
    offline.hidden = Boolean(isLeaving);
    return [];
  }
}

async function update() {
  const body = entries();
  const [page, address] = await load({ method: "POST", body });
  const show = () => {
    if (isLeaving || !page) return;
    if (isPressing) return setTimeout(show, 50); // A button must not move under the pointer.
    if (String(entries()) !== String(body)) return updateSoon();
    const fresh = page.getElementById("form"), focused = document.activeElement.id;
    if (!fresh) return page.getElementById("work") ? wait() : location.assign(address);
    morph(form, fresh);
    if (document.activeElement === document.body) document.getElementById(focused)?.focus();
    form.removeAttribute("aria-busy");
  };
  // Reading a large file takes a moment. The user can go on typing meanwhile.
  const wait = async () => {
    const [later] = await load();
    if (!later || isLeaving) return;
    if (later.getElementById("work")) return setTimeout(wait, 300);
    page.body.replaceWith(later.body);
    show();
  };
  show();
}

function updateSoon() {
  form.setAttribute("aria-busy", "true");
  clearTimeout(timer);
  timer = setTimeout(update, 200);
}

function takeFiles(input) {
  const limit = Number(document.body.dataset.maxUpload), place = input.closest(".drop");
  place.querySelector(".problem")?.remove();
  if ([...input.files].reduce((size, file) => size + file.size, 0) <= limit) {
    return input.form.requestSubmit();
  }
  const message = Object.assign(document.createElement("span"), { className: "problem" });
  message.setAttribute("role", "alert");
  message.textContent = `That is over ${limit / 2 ** 20} MiB, which is the limit.`;
  place.append(message);
  input.value = "";
}

async function follow() {
  const [page] = await load({ redirect: "manual" }); // To fetch the outcome would use it up.
  if (isLeaving) return;
  const fresh = page?.getElementById("work");
  if (page && !fresh) return location.replace(location.pathname);
  if (fresh) morph(document.getElementById("work"), fresh);
  setTimeout(follow, 400);
}

addEventListener("change", ({ target }) => {
  if (target.type === "file") takeFiles(target);
  else if (form && !isPrivate(target) && !["adding", "giver"].includes(target.id)) updateSoon();
});
addEventListener("keydown", (event) => {
  const action = event.key === "Enter" && event.target.dataset.press;
  if (!action) return;
  event.preventDefault();
  form.querySelector(`button[value="${action}"]`).click();
});
addEventListener("submit", () => {
  isLeaving = true;
  clearTimeout(timer);
});
addEventListener("pointerdown", ({ target }) => (isPressing = !target.closest("select")));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (isPressing = false));
// A file that misses its place would replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const input = event.target.closest(".drop")?.querySelector("input");
    if (!input || name !== "drop") return;
    input.files = event.dataTransfer.files;
    takeFiles(input);
  });
}
// A page from the browser's memory is out of date, and must not show a pair.
addEventListener("pagehide", () => document.querySelector("#pairs table")?.remove());
addEventListener("pageshow", (event) => event.persisted && location.reload());
if (document.getElementById("work")) follow();
