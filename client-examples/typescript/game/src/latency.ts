// A slower network, to show what prediction is for.

/** Runs actions in order, each after the delay that was in force when it came. */
function delayLine(delayMs: () => number): (action: () => void) => void {
  let last: Promise<void> = Promise.resolve();
  return (action) => {
    const ms = delayMs();
    const due = ms > 0 && new Promise((resolve) => setTimeout(resolve, ms));
    last = last.then(() => due).then(action, reportError);
  };
}

/** A WebSocket class that adds half of the round trip to each direction. */
export function delayedWebSocket(roundTripMs: () => number): new (url: string) => WebSocket {
  return class extends WebSocket {
    readonly #up = delayLine(() => roundTripMs() / 2);

    constructor(url: string) {
      super(url);
      const down = delayLine(() => roundTripMs() / 2);
      this.addEventListener("message", (event) => {
        if (!event.isTrusted) return; // it is the delayed copy
        event.stopImmediatePropagation();
        down(() => this.dispatchEvent(new MessageEvent("message", { data: event.data })));
      });
    }

    override send(data: Uint8Array): void {
      this.#up(() => this.readyState === this.OPEN && super.send(data));
    }
  };
}
