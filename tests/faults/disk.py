"""A disk that outlives the daemon. It can be slow, full or locked, and its daemon can die at any point."""

import trio

from bridge.base.errors import StoreError, StoreLocked
from bridge.base.store.database import ONE_TRY, Database
from tests.support.rig import InlineDatabase

SLOWEST = 0.8  # Seconds for one piece of work.


class Disk:
    def __init__(self, random):
        self.store = InlineDatabase()
        self.random = random
        self.seconds = 0.0
        self.full_until = self.locked_until = 0.0
        self.after_commit = []

    def mend(self):
        self.seconds = self.full_until = self.locked_until = 0.0


class Mount(Database):
    """One daemon's way to the disk. Like the store's thread, it finishes work whose caller has gone."""

    def __init__(self, disk):
        super().__init__(disk.store.path.parent)
        self.disk, self.killed = disk, False
        self._connection = disk.store._connection
        self._thread = trio.Semaphore(1)

    async def _in_thread(self, work):
        await self._thread.acquire()
        if self.disk.seconds or trio.current_time() < self.disk.locked_until:
            done, results = trio.Event(), []
            trio.lowlevel.spawn_system_task(self._work_slowly, work, done, results)
            await done.wait()
            [result] = results
        else:
            result = self._try(work)
            self._thread.release()
            await trio.lowlevel.checkpoint()  # As with a thread, earlier callers have their results first.
        if self.killed:  # Its tasks are cancelled, and one that is shielded must not go on either.
            raise StoreError("the daemon was killed")
        if isinstance(result, Exception):
            raise result
        return result

    async def _work_slowly(self, work, done, results):
        disk = self.disk
        before = disk.random.uniform(0, seconds := disk.seconds)
        await trio.sleep(before + min(ONE_TRY, max(0, disk.locked_until - trio.current_time() - before)))
        results.append(self._try(work))
        await trio.sleep(seconds - before)
        self._thread.release()
        done.set()

    def _try(self, work):
        try:
            return self._work(work)
        except Exception as error:
            return error

    def _work(self, work):
        disk, now, connection = self.disk, trio.current_time(), self._connection
        if self.killed:
            raise StoreError("the daemon was killed")
        if now < disk.locked_until - 1e-6:
            raise StoreLocked("the store is locked")
        connection.execute(f"PRAGMA query_only = {int(now < disk.full_until)}")
        changes = connection.total_changes
        result = self._explained(work)
        if connection.total_changes != changes:
            for callback in list(disk.after_commit):
                callback()
        return result
