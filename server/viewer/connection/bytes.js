// Bytes, which are base64 in the server's JSON and plain from the page's own engine.

/** @param {Uint8Array | {$base64: string}} field */
export function decodeBytes(field = new Uint8Array()) {
  const bytes = field instanceof Uint8Array ? field : fromBase64(field.$base64);
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * @param {string} text
 * @returns {Uint8Array}
 */
function fromBase64(text) {
  // Only recent browsers have this, which is much faster.
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function") {
    return Uint8Array.fromBase64(text);
  }
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/**
 * @param {Blob} file
 * @returns {Promise<{$base64: string}>}
 */
export function encodeBytes(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ $base64: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
