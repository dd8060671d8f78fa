import { installMissing } from "./dependencies.js";

installMissing("dependencies", "devDependencies");
