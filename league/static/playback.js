// Moves the cars on a page's map, from the positions that the league has worked out.

/** @typedef {[x: number, y: number, degrees: number, lapsDone: number]} Pose */
/** @typedef {[ms: number, leadMs: number, cars: Pose[]]} Moment */
/** @typedef {{kind: "moments", value: Moment[]} | {kind: "refused", value: string} | {kind: "over", value: boolean} | {kind: "elsewhere"}} Update */

/** A live race is shown this far behind its newest moment, so that the cars never wait for the next. */
const CUSHION_MS = 500;
const MAX_BEHIND_MS = 1100;
const KEY_STEPS_MS = new Map([["ArrowLeft", -1000], ["ArrowDown", -1000], ["ArrowRight", 1000], ["ArrowUp", 1000]]);
/** A proxy sends each try to a node at random. Later tries are spaced out, for the limit on joins. */
const QUICK_TRIES = 10;
const RETRY_MS = 1000;
const NEXT_RACE_MS = 3000;

const isOverlay = document.documentElement.classList.contains("overlay");

/**
 * @template {Element} T
 * @param {Element} within
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function find(within, selector, kind) {
  const found = within.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${selector}`);
}

/** @param {number} ms */
function clockText(ms) {
  const tenths = Math.floor(ms / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/**
 * The moments on either side of `ms`, and how far it is from the first to the second.
 * @param {Moment[]} moments
 * @param {number} ms
 * @returns {[Moment, Moment, number]}
 */
function around(moments, ms) {
  const at = Math.max(0, moments.findLastIndex((moment) => moment[0] <= ms));
  const [before, after] = [moments[at], moments[at + 1] ?? moments[at]];
  return [before, after, after[0] > before[0] ? (ms - before[0]) / (after[0] - before[0]) : 0];
}

class Playback {
  /** @param {HTMLElement} section */
  constructor(section) {
    this.section = section;
    /** @type {Moment[]} */
    this.moments = JSON.parse(section.dataset.moments ?? "[]");
    this.ms = this.start;
    this.isGrowing = Boolean(section.dataset.live);
    /** It keeps up with the race, until the viewer pauses or seeks. */
    this.isLive = this.isGrowing;
    this.isPlaying = false;
    this.animation = 0;
    this.button = find(section, ".play", HTMLButtonElement);
    this.seek = find(section, ".seek", HTMLInputElement);
    this.speed = find(section, ".speed", HTMLSelectElement);
    this.listen();
    this.play(this.isLive || isOverlay);
  }

  get start() {
    return this.moments[0]?.[0] ?? 0;
  }

  get end() {
    return this.moments.at(-1)?.[0] ?? 0;
  }

  listen() {
    find(this.section, ".controls", HTMLElement).hidden = isOverlay;
    this.button.addEventListener("click", () => {
      this.isLive = false;
      if (!this.isPlaying && !this.isGrowing && this.ms >= this.end) this.ms = this.start;
      this.play(!this.isPlaying);
    });
    this.seek.addEventListener("input", () => this.jumpTo(this.seek.valueAsNumber));
    this.seek.addEventListener("keydown", (event) => {
      const step = KEY_STEPS_MS.get(event.key);
      if (!step || event.altKey) return;
      event.preventDefault();
      this.jumpTo(this.ms + step);
    });
    this.speed.addEventListener("change", () => (this.isLive = false));
    this.section.querySelector(".catch-up")?.addEventListener("click", () => {
      this.isLive = true;
      this.speed.value = "1";
      this.play(true);
    });
  }

  /** @param {number} ms */
  jumpTo(ms) {
    this.isLive = false;
    this.ms = ms;
    this.draw();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    this.isPlaying = isPlaying;
    this.button.textContent = isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.animation);
    this.draw();
    let drawnAt = performance.now();
    const step = () => {
      const now = performance.now();
      this.ms += (now - drawnAt) * Number(this.speed.value);
      drawnAt = now;
      if (this.isLive && this.end - this.ms > MAX_BEHIND_MS) this.ms = this.end - CUSHION_MS;
      if (this.ms >= this.end && !this.isGrowing) return this.play(false);
      this.draw();
      this.animation = requestAnimationFrame(step);
    };
    if (isPlaying) this.animation = requestAnimationFrame(step);
  }

  /** @param {Moment[]} moments */
  add(moments) {
    for (const moment of moments) {
      // The clock stands still in the countdown, and a new connection repeats the last moments.
      if (this.moments.length && moment[0] < this.end) continue;
      if (moment[0] === this.end) this.moments.pop();
      this.moments.push(moment);
    }
    if (!this.isPlaying) this.draw();
  }

  draw() {
    if (!this.moments.length) return;
    this.ms = Math.min(Math.max(this.ms, this.start), this.end);
    const [before, after, share] = around(this.moments, this.ms);
    /** @type {(from: number, to: number) => number} */
    const between = (from, to) => from + (to - from) * share;
    const drivers = [...this.section.querySelectorAll(".driver")];
    this.section.querySelectorAll(".car").forEach((car, seat) => {
      const [from, to] = [before[2][seat], after[2][seat]];
      const degrees = from[2] + (((to[2] - from[2] + 540) % 360) - 180) * share;
      car.setAttribute("transform", `translate(${between(from[0], to[0])} ${between(from[1], to[1])}) rotate(${degrees})`);
      car.removeAttribute("visibility");
      const laps = from[3] === 1 ? "1 lap done" : `${from[3]} laps done`;
      find(drivers[seat], ".lap", HTMLElement).textContent = from[3] ? laps : "";
    });
    if (drivers.length === 2) this.drawGap(drivers, Math.round(between(before[1], after[1])));
    find(this.section, ".clock", HTMLElement).textContent = clockText(this.ms);
    Object.assign(this.seek, { min: this.start, max: this.end, value: this.ms });
    // A screen reader would speak every change.
    if (!this.isPlaying) this.seek.ariaValueText = clockText(this.ms);
  }

  /**
   * @param {Element[]} drivers
   * @param {number} leadMs
   */
  drawGap(drivers, leadMs) {
    const leader = find(drivers[leadMs < 0 ? 1 : 0], "bdi", HTMLElement).cloneNode(true);
    const words = leadMs ? [leader, ` ahead by ${(Math.abs(leadMs) / 1000).toFixed(3)} s`] : ["Level"];
    find(this.section, ".gap", HTMLElement).replaceChildren(...words);
  }

  /** @param {...(Node | string)} words */
  tell(...words) {
    find(this.section, ".news", HTMLElement).replaceChildren(...words);
  }
}

/** A player's overlay goes on to their next race. A page that failed to load could not try again. */
function awaitNextRace() {
  if (!("follows" in document.documentElement.dataset)) return;
  /** @type {(page: Document) => string | null | undefined} */
  const raceOn = (page) => page.querySelector(".playback")?.getAttribute("data-live");
  const look = async () => {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok && raceOn(page) !== raceOn(document)) location.reload();
  };
  setInterval(() => look().catch(() => {}), NEXT_RACE_MS);
}

/**
 * @param {Playback} playback
 * @param {string} raceId
 * @param {number} tries How many in a row have brought nothing.
 */
function follow(playback, raceId, tries) {
  const node = Math.floor(Math.random() * 1000).toString().padStart(3, "0");
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/races/${raceId}/${node}.view`);
  let pauseMs = RETRY_MS;
  socket.addEventListener("message", (event) => {
    /** @type {Update} */
    const update = JSON.parse(event.data);
    if (update.kind === "moments") {
      tries = 0;
      playback.tell();
      playback.add(update.value);
    } else if (update.kind === "refused") {
      pauseMs = 10 * RETRY_MS;
      playback.tell(`Waiting for a place, as ${update.value}.`);
    } else if (update.kind === "over") {
      playback.isGrowing = false;
      const link = Object.assign(document.createElement("a"), { href: `/races/${raceId}`, textContent: "See the result" });
      playback.tell("The race is over. ", update.value ? link : "The league has no result of it.");
      awaitNextRace();
    } else if (tries < QUICK_TRIES) {
      pauseMs = 0;
    }
  });
  socket.addEventListener("close", (event) => {
    if (!playback.isGrowing) return;
    if (event.code === 1006) playback.tell("The league cannot be reached. Trying again…");
    setTimeout(() => follow(playback, raceId, tries + 1), pauseMs);
  });
}

const section = document.querySelector(".playback");
if (section instanceof HTMLElement) {
  const playback = new Playback(section);
  if (section.dataset.live) follow(playback, section.dataset.live, 0);
} else {
  awaitNextRace();
}
