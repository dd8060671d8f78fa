// Builds f/ after `npm install`. npm also runs this before `npm pack`, when nothing may be installed, or needed.
import { isInstalled } from "./dependencies.js";

if (isInstalled("dependencies")) await import("./fantail.js");
