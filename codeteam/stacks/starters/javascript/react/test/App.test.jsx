// @vitest-environment jsdom
import { cleanup, fireEvent, render, screen } from '@testing-library/react';
import { afterEach, expect, test } from 'vitest';
import App from '../src/App';

afterEach(() => {
  cleanup();
  localStorage.clear();
});

test('a buoy is added', () => {
  render(<App />);
  fireEvent.change(screen.getByLabelText('Name'), { target: { value: 'North' } });
  fireEvent.change(screen.getByLabelText('Depth'), { target: { value: '12' } });
  fireEvent.click(screen.getByText('Add'));
  expect(screen.getByRole('listitem').textContent).toContain('North: 12.0 m');
});
