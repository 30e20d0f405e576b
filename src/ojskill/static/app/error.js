// The page that explains a refusal.

import { startNavigation } from "./navigation.js";

startNavigation();
