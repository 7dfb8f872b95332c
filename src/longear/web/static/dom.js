// Building elements. Children that are strings become text nodes, so no text is ever markup.

/** `onclick` and the like are listeners, `style` maps CSS properties, and the rest are attributes. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Arrays are flattened, and false and null left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/**
 * Like `fill`, but a child that stays is not moved, so it keeps its focus, caret and clicks.
 * The focus of one that goes passes to what takes its place.
 */
export function arrange(element, children) {
  const wanted = new Set(children);
  const old = [...element.childNodes];
  const lost = old.findIndex((node) => !wanted.has(node) && node.contains(document.activeElement));
  for (const node of old) if (!wanted.has(node)) node.remove();
  let next = element.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
  if (lost >= 0) focusWithin(children[lost] ?? children.at(-1) ?? element.parentNode);
  return element;
}

function focusWithin(element) {
  const controls = "a[href], button, input, textarea";
  for (let scope = element; scope; scope = scope.parentElement) {
    const found = [scope, ...(scope.querySelectorAll?.(controls) ?? [])];
    const control = found.find((each) => each.matches?.(controls) && each.checkVisibility());
    if (control) return control.focus({ preventScroll: true });
  }
}

export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

/** Sets text only if it differs, which spares a layout on every frame of playback. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** `draw`, at most once a frame. */
export function eachFrame(draw) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}

/** Whether a key belongs to an input method. Safari says so only by this key code. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

const present = (value) => value !== false && value !== null && value !== undefined;

// The second half of a double click would save twice, or press whatever took the button's place.
// Buttons that are meant to be pressed in a run lie within a `data-repeats` element.
addEventListener(
  "click",
  (event) => {
    const pressed = event.target.closest("button");
    if (event.detail < 2 || !pressed || pressed.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);
