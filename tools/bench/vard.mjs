// Prints the seconds that vard's best pass takes over a JSON array of texts on stdin.
import { readFileSync } from "node:fs";
import vard from "@andersmyrmel/vard";

const texts = JSON.parse(readFileSync(0, "utf8"));
const guard = vard.moderate().maxLength(2 ** 30);
let best = Infinity;
for (let pass = 0; pass < 5; pass++) {
  const start = performance.now();
  for (const text of texts) guard.safeParse(text);
  best = Math.min(best, performance.now() - start);
}
console.log(best / 1000);
