"""One thread that compiles before anyone waits for it, and then frees what visitors leave."""

import asyncio
import contextlib
import ctypes
import gc
import threading
import time
from typing import cast

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.model.warming import warm_up_all


class _Keeper:
    """Streamlit drops a departed visitor's session only when the next one leaves, which on a quiet
    server may be never. So we close each one shortly before its time there runs out."""

    def __init__(self) -> None:
        self.last_seen: dict[str, float] = {}
        self._patience = st.get_option("server.disconnectedSessionTTL")
        threading.Thread(target=warm_up_all, daemon=True).start()
        if Runtime.exists():
            threading.Thread(target=self._keep, args=(Runtime.instance(),), daemon=True).start()

    def _keep(self, runtime: Runtime) -> None:
        stopped = cast(asyncio.Future, runtime.stopped)
        while not stopped.done():
            time.sleep(max(self._patience / 8, 0.2))
            for session, seen in list(self.last_seen.items()):
                if runtime.is_active_session(session):
                    self.last_seen[session] = time.monotonic()
                elif time.monotonic() - seen > 0.75 * self._patience:
                    del self.last_seen[session]
                    stopped.get_loop().call_soon_threadsafe(runtime.close_session, session)
            gc.collect()  # here, and not after every click as Streamlit would
            with contextlib.suppress(OSError, AttributeError):  # only glibc hoards freed memory
                ctypes.CDLL("libc.so.6").malloc_trim(0)


@st.cache_resource(show_spinner=False)
def _keeper() -> _Keeper:
    return _Keeper()


def note_visitor() -> None:
    if context := get_script_run_ctx():
        _keeper().last_seen[context.session_id] = time.monotonic()
