// Sends the answers that a tagging page had to leave behind.

import { byId } from "./dom.js";
import { Outbox } from "./outbox.js";

const status = byId("saving");
status.hidden = !new Outbox(status.dataset.save, status).unsent.length;
