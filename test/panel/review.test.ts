import { test } from 'vitest';
import { usePanels } from './panels.ts';
import { eventfulTask } from './shop.ts';

const { openTask } = usePanels();

test('a finding stands beside the log that it cites', async () => {
  const { supervisor, task } = await eventfulTask();
  const ui = await openTask(supervisor, task.id);
  await ui.status('Blocked');
  await ui.page.getByRole('article').locator('mark').first().waitFor();
});
