// Which files a path stands for: itself, those in it at any depth, or those that it matches. It reads no storage, so
// folders and buckets follow one rule.
import { braceExpand, Minimatch } from "minimatch";
import { InputError } from "../../platform/errors.ts";
import { memoize } from "../../platform/memoize.ts";
import { namesFolder } from "../../platform/paths.ts";
import { PART_ENDING } from "../../platform/publish.ts";

export interface Selection {
  /** The path from the root, as results show it. */
  path: string;
  /** Every wanted file is one of these, or lies in one. */
  starts: Start[];
  /** Whether a folder may hold a wanted file. */
  enters(folder: string): boolean;
  /** Whether a file is a match or a marker. */
  wants(file: string): boolean;
  takes(file: string): boolean;
  /** The paths at which a marker would vouch for a match. */
  markersOf(file: string): string[];
  /** Whether a marker lies where it speaks for an output that has no files. */
  vouchesAlone(marker: string): boolean;
  /** Whether the path asks for this file as a marker, such as `_SUCCESS` or `*.done`. */
  namesAsMarker(file: string): boolean;
}

export interface Start {
  /** The names before the first wildcard. */
  names: string[];
  /** The text before it. */
  prefix: string;
  /** How many names the path spells out one by one, before any `**`. */
  depth: number;
}

export interface Wanted {
  path: string;
  ignore?: string[];
  marker?: string;
}

/** In `ignore`, this stands for the list below. */
export const USUAL = "@usual";
const USUALLY_IGNORED = [
  "{.*,Thumbs.db,desktop.ini,lost+found,__MACOSX,@eaDir,#recycle,$RECYCLE.BIN,System Volume Information}",
  // Uploaders, browsers, editors and office programs.
  "{~$*,*~,*.{tmp,temp,part,partial,filepart,crdownload,download,opdownload,aria2,uploading,swp}}",
  // Spark and Hadoop.
  "{_temporary,_spark_metadata,__magic*,_SUCCESS,_started_*,_committed_*,*._COPYING_,*.inprogress,*_$folder$}",
];

const USUAL_MARKER = /^_SUCCESS$|\.(done|flag)$/i;

const GLOB = { noext: true, nonegate: true, nocomment: true, normalize: true, platform: "linux" } as const;
const WILDCARD = /[*?]|\[[^/]+\]/;
const MOST_ALTERNATIVES = 1000;

/** `namesOf` reads a path as its storage does, and refuses one that leaves it. */
export function select({ path, ignore = [USUAL], marker }: Wanted, namesOf: (path: string) => string[]): Selection {
  const branches = alternativesOf(path.replaceAll("\\", "/")).map((one) => branchOf(namesOf(one), namesFolder(one)));
  const isIgnored = ignoring(ignore, branches);
  const isMarker = (file: string): boolean => marker !== undefined && nameOf(file).normalize() === marker.normalize();
  const takes = (file: string): boolean =>
    !isMarker(file) && !file.endsWith(PART_ENDING) && branches.some((one) => one.matchOf(file)) && !isIgnored(file);
  // A marker lies beside the files, where their own prefix may not lead.
  const beside = branches.flatMap(({ isPlain, names, start }) =>
    marker ? [branchOf([...(isPlain ? names.slice(0, -1) : start.names), marker], false)] : [],
  );

  return {
    path: namesOf(path).join("/") || ".",
    starts: [...new Map([...branches, ...beside].map(({ start }) => [start.prefix + start.depth, start])).values()],
    enters: (folder) => branches.some((branch) => branch.enters(folder)) && !isIgnored(folder),
    wants: (file) => isMarker(file) || takes(file),
    takes,
    markersOf: (file) =>
      branches.flatMap(({ start, isPlain, matchOf }) => {
        const match = matchOf(file);
        if (!match) return [];
        const deepest = match.length - (match.join("/") === file ? 1 : 0);
        const folders = lineage(match.slice(0, deepest)).slice(isPlain ? deepest : start.names.length);
        return folders.map((folder) => [...folder, marker].join("/").normalize());
      }),
    vouchesAlone: (file) =>
      branches.some(({ start, isPlain, enters }) => {
        const [folder, top] = [folderOf(file).normalize(), start.names.join("/").normalize()];
        return folder === top || (!isPlain && folder.length > top.length && enters(folder));
      }),
    namesAsMarker: (file) =>
      branches.some(({ names, matchOf }) => USUAL_MARKER.test(names.at(-1) ?? "") && matchOf(file)),
  };
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

function alternativesOf(path: string): string[] {
  const alternatives = braceExpand(path, { braceExpandMax: MOST_ALTERNATIVES + 1 });
  if (alternatives.length <= MOST_ALTERNATIVES) return alternatives;
  throw new InputError("path", `its braces stand for more than ${MOST_ALTERNATIVES} paths; use * or ?`);
}

/** A path without braces. */
interface Branch {
  names: string[];
  isPlain: boolean;
  start: Start;
  /** The names of the file itself if it matches, or of the folder around it that does. */
  matchOf(file: string): string[] | undefined;
  enters(folder: string): boolean;
}

function branchOf(names: string[], foldersOnly: boolean): Branch {
  const pattern = names.join("/");
  const glob = new Minimatch(pattern, { ...GLOB, nobrace: true });
  const until = (index: number): number => (index < 0 ? names.length : index);
  const fixed = until(names.findIndex((name) => WILDCARD.test(name)));
  const matching = (path: string): string[] | undefined =>
    (path && matchingFolder(folderOf(path))) || (glob.match(path) ? (path ? path.split("/") : []) : undefined);
  const matchingFolder = memoize((folder: string) => (folder || names.length === 0 ? matching(folder) : undefined));
  return {
    names,
    isPlain: fixed === names.length,
    start: {
      names: names.slice(0, fixed),
      prefix: pattern.split(WILDCARD)[0] ?? "",
      depth: until(names.indexOf("**")),
    },
    matchOf(file) {
      const match = matching(file);
      return foldersOnly && match?.join("/") === file ? undefined : match;
    },
    enters: (folder) => glob.match(folder, true) || matching(folder) !== undefined,
  };
}

/** `a/b` gives the root, `a` and `a/b`. */
function lineage(names: string[]): string[][] {
  return Array.from({ length: names.length + 1 }, (_, depth) => names.slice(0, depth));
}

/** A glob without a slash is for any one name of a path, and one with a slash for any run of names. */
const ignoreGlob = memoize((typed: string): { isOfNames: boolean; glob: Minimatch } => {
  const pattern = typed.replaceAll("\\", "/").replace(/^\.?\/|\/$/g, "");
  const isOfNames = !pattern.includes("/");
  const options = { ...GLOB, dot: true, nocase: true, braceExpandMax: MOST_ALTERNATIVES };
  return { isOfNames, glob: new Minimatch(isOfNames ? pattern : `**/${pattern}{,/**}`, options) };
});

function ignoring(ignore: string[], branches: Branch[]): (path: string) => boolean {
  const globs = ignore.flatMap((pattern) => (pattern === USUAL ? USUALLY_IGNORED : pattern)).map(ignoreGlob);
  const ofNames = globs.filter(({ isOfNames }) => isOfNames).map(({ glob }) => glob);
  const ofPaths = globs.filter(({ isOfNames }) => !isOfNames).map(({ glob }) => glob);
  const isListed = (name: string): boolean => ofNames.some((glob) => glob.match(name));

  // What the path itself names, such as `_SUCCESS` or `*.tmp`, is wanted.
  const spelt = new Set(branches.flatMap(({ names }) => names));
  const outright = [...spelt].filter(isListed).map((name) => new Minimatch(name, GLOB));
  const unnamed = ofPaths.filter((glob) => !branches.some(({ names }) => glob.match(names.join("/"))));
  const hasIgnoredName = (path: string): boolean => {
    const name = nameOf(path);
    return (
      (isListed(name) && !outright.some((glob) => glob.match(name))) || (name !== path && isInIgnored(folderOf(path)))
    );
  };
  const isInIgnored = memoize(hasIgnoredName);
  return (path) => hasIgnoredName(path) || unnamed.some((glob) => glob.match(path));
}
