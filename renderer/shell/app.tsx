import { Toasts } from '../ui/toast.tsx';

export function App() {
  return <Toasts />;
}
