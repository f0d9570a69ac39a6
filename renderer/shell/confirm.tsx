import { useAttempt } from '../state/attempt.ts';
import { closeOverlay, type Overlay } from '../state/overlay.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';

export function Confirm({ title, description, verb, run }: Extract<Overlay, { type: 'confirm' }>) {
  const attempt = useAttempt();
  return (
    <Dialog
      title={title}
      description={description}
      onClose={closeOverlay}
      onSubmit={async () => (await attempt.run(run)) && closeOverlay()}
      actions={
        <Button type="submit" variant="primary" keys="mod+enter" busy={attempt.busy}>
          {verb}
        </Button>
      }
    >
      {attempt.error && <Notice tone="deny">{attempt.error}</Notice>}
    </Dialog>
  );
}
