// Builds undrift.vsix: the bundled extension, and the wheel of the Python package above it.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { env, platform } from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const python = env.PYTHON ?? (platform === "win32" ? "python" : "python3");

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  minify: true,
  keepNames: true,
  external: ["vscode"],
});
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});
copyFileSync("../LICENSE", "dist/LICENSE");
await createVSIX({
  packagePath: "undrift.vsix",
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
