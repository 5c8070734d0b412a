// A slow and uneven page, to bring out the races in a test.

/** Runs in the page. Holds each frame and message for up to `ms`. Messages keep their order. */
export function addLag(ms) {
  const delay = () => new Promise((resolve) => setTimeout(resolve, Math.random() * ms));
  const makeQueue = () => {
    let last;
    return (work) => (last = Promise.all([last, delay()]).then(work));
  };
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (draw) => void delay().then(() => request(draw));
  window.WebSocket = class extends WebSocket {
    #up = makeQueue();
    #down = makeQueue();

    constructor(...args) {
      super(...args);
      const hold = (event) => {
        if (!event.isTrusted) return;
        event.stopImmediatePropagation();
        this.#down(() => this.dispatchEvent(new event.constructor(event.type, event)));
      };
      for (const type of ["message", "close"]) this.addEventListener(type, hold);
    }

    send(message) {
      this.#up(() => super.send(message));
    }
  };
}
