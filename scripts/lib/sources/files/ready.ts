// Which of the listed files are complete. Holding still is judged over time, by those who call this.
import { counted } from "../../platform/report.ts";
import { nameOf, type Selection } from "./selection.ts";
import type { Entry, Listing } from "./storage.ts";

export interface Conditions {
  stable_for: number;
  marker?: string;
  /** Files last changed before this moment are left over from an earlier run. */
  since?: number;
}

export interface Sorted {
  /** Matches that are new enough. */
  matches: Entry[];
  /** Those of them that hold something. */
  filled: Entry[];
  /** Whether the marker, if one is asked for, vouches for a file. */
  isMarked(file: Entry): boolean;
  /** Markers that are new enough. */
  markers: Entry[];
}

export function sortOut({ files }: Listing, selection: Selection, { stable_for, marker, since }: Conditions): Sorted {
  const fresh = since === undefined ? files : files.filter(({ modified }) => modified >= since);
  const matches = fresh.filter(({ path }) => selection.takes(path));
  const markers = fresh.filter(({ path }) => nameOf(path).normalize() === marker?.normalize());
  const marked = new Set(markers.map(({ path }) => path.normalize()));
  // With `stable_for` 0 an empty file counts, as in Airflow.
  const counts = ({ path, size }: Entry): boolean => size > 0 || stable_for === 0 || selection.namesAsMarker(path);
  return {
    matches,
    filled: matches.filter(counts),
    isMarked: ({ path }) => !marker || selection.markersOf(path).some((place) => marked.has(place)),
    markers,
  };
}

/** What keeps a path from being ready, as a phrase that follows it. */
export function whatIsMissing(
  listing: Listing,
  selection: Selection,
  conditions: Conditions & { min_count: number },
  { matches, filled, isMarked, markers }: Sorted,
): string | undefined {
  const { marker, min_count } = conditions;
  if (listing.misnamed[0]) return `holds ${misnamed(listing.misnamed[0])}`;
  if (filled.length < min_count) {
    if (filled.length > 0) return `has ${filled.length} of ${counted(min_count, "file")}`;
    if (matches.length > 0) return "is empty";
    return listing.files.some(({ path }) => selection.takes(path)) ? "is older than newer_than allows" : "is not there";
  }
  const isVouchedFor =
    filled.length > 0 ? filled.every(isMarked) : markers.some(({ path }) => selection.vouchesAlone(path));
  if (!marker || isVouchedFor) return undefined;
  return `has no ${conditions.since === undefined ? "" : "new "}marker ${marker} yet`;
}

export function misnamed(path: string): string {
  return `${path}, whose name is not UTF-8 (it may be CP949 or Big5); rename it`;
}
