import { createRoot } from 'react-dom/client';
import { Panel } from './Panel.tsx';
import './styles/panel.css';

createRoot(document.getElementById('root')!).render(<Panel />);
