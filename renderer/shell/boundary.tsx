import { Component, type ReactNode } from 'react';
import { Failure } from '../ui/placeholder.tsx';

/** A view that throws must not take the sidebar and the queue's count down with it. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state = { error: null as Error | null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Failure error={error.message} retry={() => location.reload()} /> : this.props.children;
  }
}
