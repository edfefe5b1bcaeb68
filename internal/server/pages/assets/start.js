// Sets up whichever of the server's pages this is.

import { addressOf } from "./dom.js";
import { carryDraftOverSignIn, forgetAll } from "./draft.js";
import { Uploader } from "./upload.js";

export function start() {
  if (location.hash === "#signed-out") {
    forgetAll();
    history.replaceState(null, "", location.pathname);
  }
  const signIn = document.querySelector("#signin");
  if (signIn) {
    // The redirect after signing in keeps this fragment, which names a view of the report.
    signIn.setAttribute("action", addressOf(`signin${location.hash}`));
    carryDraftOverSignIn();
  }
  if (document.querySelector("#upload")) new Uploader().start();
}
