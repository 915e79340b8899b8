import { useCallback, useEffect, useState } from "react";

export async function api(path, method = "GET", body = undefined) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function useApi(path) {
  const [data, setData] = useState(null);
  const [version, setVersion] = useState(0);
  useEffect(() => {
    let current = true;
    api(path).then((answer) => current && setData(answer), console.error);
    return () => {
      current = false;
    };
  }, [path, version]);
  return [data, useCallback(() => setVersion((last) => last + 1), [])];
}
