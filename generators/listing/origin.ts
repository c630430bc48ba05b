// Who offers a plugin and where bb gets it, from the usual keys of package.json.
import type { Dictionary } from "../../templates/runtime/values.js";

export type SourceKind = "git" | "npm";

export interface Origin {
  author: { name: string; github?: string; url?: string };
  source: Dictionary;
}

/** `complain` is told each key that will not do, and how to set it. */
export function originOf(
  manifest: Dictionary,
  kind: SourceKind,
  complain: (message: string, hint: string) => void,
): Origin {
  const repository = repositoryOf(manifest.repository?.url ?? manifest.repository);
  const github = /^https:\/\/github\.com\/([^/]+)\//.exec(repository ?? "")?.[1];
  const author = authorOf(manifest.author);
  const [, version, major] = /^((\d+)\.\d+\.\d+)$/.exec(manifest.version) ?? [];
  if (!author.name) complain("A listing needs an author.", 'npm pkg set author="Your Name"');
  if (!version) complain("A listing needs a released version, as X.Y.Z.", "npm version 1.0.0");
  if (kind === "git" && !repository)
    complain(
      "A listing needs a public git repository. To list the npm package instead, use --npm.",
      "npm pkg set repository=https://github.com/OWNER/REPOSITORY",
    );
  if (kind === "npm" && manifest.private)
    complain("A private package cannot be listed.", "npm pkg delete private");
  // An install keeps its range, and ^0.1.0 would never deliver 0.2.0.
  const range = major === "0" ? `>=${version} <1.0.0` : `^${version}`;
  const git = { url: repository, subdir: manifest.repository?.directory, range };
  return {
    author: { ...author, github },
    source: kind === "git" ? { git } : { npm: { package: manifest.name, range } },
  };
}

/** Any form that npm takes, as an https address with no user or token in it. */
function repositoryOf(given: unknown): string | undefined {
  const address = String(given)
    .replace(/^(github:)?(?=[\w-]+\/[\w.-]+$)/, "https://github.com/")
    .replace(/^gitlab:/, "https://gitlab.com/")
    .replace(/^bitbucket:/, "https://bitbucket.org/")
    .replace(/^(?:git\+ssh:\/\/)?git@([^:/]+):(?!\d+\/)/, "https://$1/")
    .replace(/^(git\+)?(https?|ssh|git):/, "https:");
  if (!address.startsWith("https://") || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  return pathname === "/" ? undefined : `${origin}${pathname.replace(/(\.git)?\/*$/, "")}.git`;
}

/** The marketplace takes no e-mail address. */
function authorOf(given: Dictionary | string | undefined): Origin["author"] {
  const { name = "", url } =
    typeof given === "string"
      ? { name: /^[^<(]*/.exec(given)?.[0], url: /\((.*)\)/.exec(given)?.[1] }
      : (given ?? {});
  const words = String(name).replace(/\S+@\S+/g, "");
  return { name: words.trim(), url: String(url).startsWith("https://") ? url : undefined };
}
