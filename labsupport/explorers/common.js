// What every widget needs. browser.py puts this file in front of a widget's own script.

const SLOW_MILLISECONDS = 2000;
const SLOW = "Waiting for Python. If the kernel has been restarted, run this cell again.";

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (text, onclick) => element("button", { onclick }, text);
const row = (...parts) => element("div", { className: "svm-row" }, ...parts);
const labelledRow = (text, parts) => row(element("span", { className: "svm-label" }, text), ...parts);

// The outer box. JupyterLab's shortcuts would take the arrow keys, and turn letters into edits of
// the notebook, so only Escape, Shift+Enter and keys with Ctrl or Cmd get out of it.
// (`data-lm-suppress-shortcuts` on the box is not enough: they match the focused element first.)
function widgetBox(className, ...children) {
  const box = element("div", { className: `svm-widget ${className}` }, ...children);
  box.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    const isJupyters = key === "Escape" || (key === "Enter" && shiftKey) || ctrlKey || metaKey;
    if (!isJupyters) event.stopPropagation();
  });
  return box;
}

// One request is in flight at a time, and the next is the newest one, so a fast sweep skips frames
// and never queues them. `showFrame(isCurrent)` is called for each frame that Python sends.
function connect(model, showFrame) {
  const notice = element("p", { className: "svm-notice", role: "status", hidden: true }, SLOW);
  let waiting = false;
  let next = null;
  let timer = null;

  function send(request) {
    next = waiting ? request : null;
    if (waiting) return;
    waiting = true;
    timer = setTimeout(() => (notice.hidden = false), SLOW_MILLISECONDS);
    model.send(request);
  }

  function onFrame() {
    clearTimeout(timer);
    notice.hidden = true;
    waiting = false;
    if (next) send(next);
    showFrame(!waiting);
  }

  model.on("change:_frames", onFrame);
  return {
    send,
    notice,
    isWaiting: () => waiting,
    close() {
      clearTimeout(timer);
      model.off("change:_frames", onFrame);
    },
  };
}

// A control has `parts` to put on the page and `show(position)`. It reports to `move(position)`.
function buttonRow({ label, texts }, move) {
  const buttons = texts.map((text, index) => button(text, () => move(index)));
  return {
    buttons,
    parts: [element("span", { className: "svm-buttons", role: "group", ariaLabel: label }, ...buttons)],
    show: (position) => buttons.forEach((each, index) => (each.ariaPressed = index === position)),
  };
}

function slider({ label, texts }, move) {
  const input = element("input", { type: "range", min: 0, max: texts.length - 1, ariaLabel: label });
  const readout = element("span", { className: "svm-readout", ariaHidden: true });
  input.oninput = () => move(input.valueAsNumber);
  return {
    input,
    parts: [input, readout],
    show(position) {
      input.value = position;
      setText(readout, (input.ariaValueText = texts[position]));
    },
  };
}

// Writing the same text again would make a screen reader repeat it.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
