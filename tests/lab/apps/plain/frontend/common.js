export const $ = (selector, root = document) => root.querySelector(selector);

export async function api(path, method = "GET", body = undefined) {
  const response = await fetch(`/api${path}`, { method, body: JSON.stringify(body) });
  return response.json();
}
