// Shows the frames that stream.py sends, and sends it the user's events. One message is under way at a time.

const HEARTBEAT = 500; // milliseconds between messages while the window is in sight
const PATIENCE = 5000; // after so long without an answer it asks again, and forgets the keys pressed meanwhile
const REPORT_AFTER = 150000; // bytes drawn
const WHEEL_NOTCH = 50; // pixels
const HINTS = {
  outside: "Click the picture, or Tab to it, to use its keys.",
  inside: "H lists the keys. Esc or Shift+Tab gives the keyboard back to the notebook.",
  waiting: "Waiting for the kernel, which is busy or has stopped.",
};

function render({ model, el }) {
  const [canvas, hint, style] = ["canvas", "div", "style"].map((tag) => el.appendChild(document.createElement(tag)));
  Object.assign(canvas, { className: "cliffwalk", tabIndex: 0, width: 1024, height: 600, role: "application" });
  canvas.ariaLabel = `Cliffwalk. ${HINTS.inside}`;
  canvas.dataset.lmSuppressShortcuts = "true";
  canvas.style.cssText = "display: block; width: 100%; background: #10141c; outline-offset: -2px";
  hint.style.cssText = "font-size: 13px; padding: 4px 0; opacity: 0.75";
  hint.tabIndex = -1;

  const view = Math.random();
  let events = [], size = "", askedAt = 0, seen = 0, reported = 0, rolled = 0;
  let inSight = false, wasFull = false, drawing = Promise.resolve();
  const isFull = () => document.fullscreenElement === canvas;
  const hasKeys = () => canvas.matches(":focus");

  function wantedSize() {
    if (isFull()) return [innerWidth, innerHeight];
    const width = Math.min(Math.max(el.clientWidth, 900), 1280);
    return [width, Math.max(600, Math.round((width * 9) / 16))];
  }

  function ask() {
    const waited = askedAt && performance.now() - askedAt;
    const text = waited > 3 * HEARTBEAT ? HINTS.waiting : hasKeys() ? HINTS.inside : HINTS.outside;
    if (hint.textContent !== text) hint.textContent = text;
    if (waited > PATIENCE) events = events.filter((each) => each.type === "pointerup");
    else if (askedAt) return;
    if (document.hidden || !(inSight || events.length)) return;
    const wanted = wantedSize();
    wasFull = isFull();
    model.send({ view, seen, events, full: wasFull, size: `${wanted}` === size ? null : wanted });
    [events, size, reported, askedAt] = [[], `${wanted}`, seen, performance.now()];
  }

  function report(event) {
    const last = events.at(-1);
    if (last?.type === event.type && (event.type === "pointermove" || event.repeat)) events.pop();
    events.push(event);
    ask();
  }

  async function draw(frame) {
    const bytes = (png) => Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
    const images = await Promise.all(frame.parts.map(([, , png]) => createImageBitmap(new Blob([bytes(png)]))));
    if (`${[canvas.width, canvas.height]}` !== `${frame.size}`) [canvas.width, canvas.height] = frame.size;
    images.forEach((image, at) => {
      canvas.getContext("2d").drawImage(image, frame.parts[at][0], frame.parts[at][1]);
      image.close();
    });
    style.textContent ||= `.${model.get("still")} { display: none !important }`;
    canvas.dataset.seen = seen = frame.sent;
    if (seen - reported > REPORT_AFTER) ask();
  }

  function receive(message) {
    if (message.parts) drawing = drawing.then(() => draw(message));
    if (message.leave && hasKeys()) hint.focus({ preventScroll: true });
    if (message.answers === view) {
      if (message.full !== wasFull) message.full ? canvas.requestFullscreen() : document.exitFullscreen();
      askedAt = 0;
      if (events.length) ask();
    }
  }

  function pointed(event) {
    const box = canvas.getBoundingClientRect();
    const x = Math.floor(((event.clientX - box.left) * canvas.width) / box.width);
    const y = Math.floor(((event.clientY - box.top) * canvas.height) / box.height);
    return { type: event.type, x, y, button: event.button };
  }

  function keep(event) {
    event.preventDefault();
    event.stopPropagation();
  }

  canvas.onkeydown = (event) => {
    const { type, key, code, repeat, shiftKey: shift, altKey: alt } = event;
    if (key === "Tab" && shift) return;
    keep(event);
    report({ type, key, code, repeat, shift, alt, control: event.ctrlKey || event.metaKey });
  };
  canvas.onpointerdown = (event) => {
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    report(pointed(event));
  };
  canvas.onpointerup = canvas.onpointermove = (event) => report(pointed(event));
  canvas.onpointerleave = canvas.onblur = ({ type }) => report({ type });
  canvas.onfocus = canvas.onfullscreenchange = ask;
  canvas.onmousedown = canvas.oncontextmenu = keep; // or the notebook would take the focus for its cell
  canvas.onwheel = (event) => {
    if (!hasKeys()) return; // scrolling through the notebook passes over the window
    keep(event);
    rolled += event.deltaY * (event.deltaMode ? WHEEL_NOTCH : 1);
    if (Math.abs(rolled) < WHEEL_NOTCH) return;
    report({ ...pointed(event), up: -Math.sign(rolled) });
    rolled = 0;
  };

  const sight = new IntersectionObserver((entries) => {
    inSight = entries.at(-1).isIntersecting;
    ask();
  });
  const heartbeat = setInterval(ask, HEARTBEAT);
  sight.observe(canvas);
  model.on("msg:custom", receive);
  return () => {
    clearInterval(heartbeat);
    sight.disconnect();
    model.off("msg:custom", receive);
  };
}

export default { render };
