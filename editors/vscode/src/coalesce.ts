/** Wraps `task` so that runs never overlap: any number of calls during a run schedule exactly one more run. */
export function coalesce(task: () => Promise<void>): () => Promise<void> {
  let currentRun: Promise<void> | undefined;
  let isPending = false;

  async function runWhilePending(): Promise<void> {
    try {
      while (isPending) {
        isPending = false;
        await task();
      }
    } finally {
      currentRun = undefined;
    }
  }

  return () => {
    isPending = true;
    return (currentRun ??= runWhilePending());
  };
}
