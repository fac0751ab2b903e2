import { createRoot } from 'react-dom/client';
import { holdFocus } from './controls/focus.ts';
import { Panel } from './Panel.tsx';
import './styles/panel.css';

const root = document.getElementById('root')!;
holdFocus(root);
createRoot(root).render(<Panel />);
