// Keeps the parts of a page that are marked `data-live` up to date, and says so when it cannot.
// Every page works without it.
"use strict";

const PATIENCE_MS = 10000;
const stale = document.getElementById("stale");
const shown = new Map([...document.querySelectorAll("[data-live]")].map((own) => [own.id, own.outerHTML]));
let updated = new Date();
let timer;

function replace(part) {
  const old = document.getElementById(part.id);
  if (!old || shown.get(part.id) === part.outerHTML) return;
  shown.set(part.id, part.outerHTML);
  // Whoever is using the keyboard keeps their place, and what was unfolded stays so.
  const target = (own) => own.href || `${own.form?.action} ${own.textContent}`;
  const focused = old.contains(document.activeElement) && target(document.activeElement);
  const unfolded = [...old.querySelectorAll("details")].map((own) => own.open);
  old.replaceWith(part);
  part.querySelectorAll("details").forEach((own, place) => (own.open = Boolean(unfolded[place])));
  if (focused) {
    [...part.querySelectorAll("a, button, summary")].find((own) => target(own) === focused)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  try {
    const reply = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    page.querySelectorAll("[data-live]").forEach(replace);
    updated = new Date();
    stale.hidden = true;
  } catch {
    const time = updated.toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit" });
    stale.textContent = stale.dataset.words.replace("TIME", time);
    stale.hidden = false;
  }
  wait();
}

function wait() {
  clearTimeout(timer);
  const seconds = document.querySelector("[data-every]")?.dataset.every;
  if (seconds) timer = setTimeout(refresh, seconds * 1000);
}

wait();
// A phone stops timers while its screen is off.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && document.querySelector("[data-every]")) refresh();
});

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
const zone = document.querySelector("input[name=timezone]");
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
