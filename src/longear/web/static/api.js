// Calls to the server. A failure is an Error whose message can be shown as it is.

export const UNREACHABLE = "longear is not answering; check that it is still running";

// The token is in a cookie by now, and links that are copied from the page must not hold it.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);

export async function request(url, options = {}) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const error = new Error(reply.error ?? `the server answered ${response.status}`);
  throw Object.assign(error, { status: response.status });
}

export const get = async (url, signal) => (await request(url, { signal })).json();

/** `body` is sent as JSON, unless it is a file. */
export async function post(url, body = {}, signal = undefined) {
  const json = { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const options = { method: "POST", signal, ...(body instanceof Blob ? { body } : json) };
  return (await request(url, options)).json();
}

export async function bytes(url, signal) {
  return new Uint8Array(await (await request(url, { signal })).arrayBuffer());
}
