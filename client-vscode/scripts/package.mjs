// Builds undrift.vsix: the bundled extension, and the wheel of the Python package above it.
// Each target that is named also gets undrift-TARGET.vsix, which has a Python besides.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { argv, env, platform } from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const python = env.PYTHON ?? (platform === "win32" ? "python" : "python3");
const targets = argv.slice(2);

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  minify: true,
  keepNames: true,
  external: ["vscode"],
  metafile: true,
});
copyLicensesOfBundled(Object.keys(metafile.inputs));
cpSync("../LICENSE", "LICENSE");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});
await pack("undrift.vsix");

for (const target of targets) {
  const options = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] };
  const runtime = execFileSync(python, ["scripts/runtime.py", target], options);
  cpSync(runtime.trim(), "dist/runtime", { recursive: true });
  await pack(`undrift-${target}.vsix`, target);
  rmSync("dist/runtime", { recursive: true });
}

function pack(packagePath, target) {
  return createVSIX({ packagePath, target, dependencies: false, allowMissingRepository: true });
}

function copyLicensesOfBundled(files) {
  const folders = files.map((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  for (const folder of new Set(folders.filter(Boolean))) {
    const name = folder.split("node_modules/").at(-1);
    for (const text of readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file))) {
      cpSync(`${folder}/${text}`, `dist/licenses/${name}/${text}`);
    }
  }
}
