// Cuts a TCP stream into whole messages. The decoder can read a stream by itself, but it copies all
// of an unfinished value for each chunk, which takes time by the square of the value's size.

/** A msgpack header: its size, and what follows it. */
interface Header {
  bytes: number;
  /** How many of its bytes, after the first, give a count. */
  countBytes?: number;
  /** How many values there are for each that it counts. With none, it counts bytes. */
  values?: number;
}

const fixed = (...sizes: number[]): Header[] => sizes.map((bytes) => ({ bytes }));
const counted = (sizes: number[], extraBytes = 0, values?: number): Header[] =>
  sizes.map((countBytes) => ({ bytes: 1 + countBytes + extraBytes, countBytes, values }));

const FIRST_TABLED_BYTE = 0xc0;
const HEADERS: Header[] = [
  ...fixed(1, 1, 1, 1), // nil, unused, false, true
  ...counted([1, 2, 4]), // bin
  ...counted([1, 2, 4], 1), // ext
  ...fixed(5, 9), // float
  ...fixed(2, 3, 5, 9, 2, 3, 5, 9), // uint, int
  ...fixed(3, 4, 6, 10, 18), // fixext
  ...counted([1, 2, 4]), // str
  ...counted([2, 4], 0, 1), // array
  ...counted([2, 4], 0, 2), // map
];

export class Framer {
  #chunks: Buffer[] = []; // of the unfinished message
  #values = 1; // that the message still needs
  #skipBytes = 0; // that are left of the current value
  #header?: Header; // whose count is being read
  #countBytes = 0; // that are left of that count
  #count = 0;

  /** Gives each message that this chunk completes. */
  *feed(chunk: Buffer): Generator<Buffer> {
    let start = 0;
    for (let at = 0; at < chunk.length; ) {
      if (this.#skipBytes > 0) {
        const size = Math.min(this.#skipBytes, chunk.length - at);
        this.#skipBytes -= size;
        at += size;
      } else if (this.#header) {
        this.#readCount(this.#header, chunk.readUInt8(at++));
      } else {
        this.#beginValue(chunk.readUInt8(at++));
      }
      if (this.#values > 0 || this.#skipBytes > 0 || this.#header) continue;
      const last = chunk.subarray(start, at);
      const message = this.#chunks.length > 0 ? Buffer.concat([...this.#chunks, last]) : last;
      this.#chunks = [];
      this.#values = 1;
      start = at;
      yield message;
    }
    if (start < chunk.length) this.#chunks.push(chunk.subarray(start));
  }

  #beginValue(byte: number): void {
    this.#values--;
    const header = byte >= FIRST_TABLED_BYTE ? HEADERS[byte - FIRST_TABLED_BYTE] : undefined;
    if (header?.countBytes) {
      this.#header = header;
      this.#countBytes = header.countBytes;
      this.#count = 0;
    } else if (header) this.#skipBytes = header.bytes - 1;
    else if (byte >> 4 === 0x8) this.#values += 2 * (byte & 0xf); // fixmap
    else if (byte >> 4 === 0x9) this.#values += byte & 0xf; // fixarray
    else if (byte >> 5 === 0x5) this.#skipBytes = byte & 0x1f; // fixstr
  }

  #readCount({ bytes, countBytes = 0, values }: Header, byte: number): void {
    this.#count = this.#count * 256 + byte;
    if (--this.#countBytes > 0) return;
    this.#header = undefined;
    if (values) this.#values += values * this.#count;
    else this.#skipBytes = bytes - 1 - countBytes + this.#count;
  }
}
