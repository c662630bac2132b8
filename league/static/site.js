// What the pages add when scripts run: the true address, copying, and a list of races that stays fresh.

const REFRESH_MS = 4000;

/** @param {ParentNode} part */
function prepare(part) {
  for (const address of part.querySelectorAll("[data-guessed-address]")) {
    address.textContent = location.origin.replace(/^http/, "ws");
  }
  for (const row of part.querySelectorAll(".to-copy")) {
    const [text, button, status] = row.children;
    button.removeAttribute("hidden");
    button.addEventListener("click", () => {
      getSelection()?.selectAllChildren(text);
      // `navigator.clipboard` exists only with TLS, and a club's league may have none.
      status.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    });
  }
}

/** @param {Element} card */
function isInUse(card) {
  const selection = getSelection();
  const isSelected = selection?.isCollapsed === false && selection.containsNode(card, true);
  return isSelected || card.contains(document.activeElement);
}

/**
 * Touches only the cards that have come or gone, so the focus and the selection stay.
 * @param {Element} list
 */
async function refresh(list) {
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(list.id);
  if (!fresh) return;
  const cards = [...fresh.children];
  for (const card of [...list.children].filter((old) => !cards.some(({ id }) => id === old.id))) {
    if (isInUse(card)) card.classList.add("ended");
    else card.remove();
  }
  const added = cards.filter(({ id }) => !document.getElementById(id));
  added.forEach(prepare);
  list.prepend(...added);
}

prepare(document);
const liveRaces = document.getElementById("live-races");
if (liveRaces) {
  // A league that cannot be reached is asked again the next time.
  setInterval(() => document.hidden || refresh(liveRaces).catch(() => {}), REFRESH_MS);
}
