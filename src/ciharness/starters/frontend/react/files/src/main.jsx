import { createRoot } from 'react-dom/client'
import { BrowserRouter } from 'react-router'
import App from './App.jsx'
import LoginGate from './login/LoginGate.jsx'
import './style.css'

createRoot(document.getElementById('root')).render(
  <BrowserRouter>
    <LoginGate>
      <App />
    </LoginGate>
  </BrowserRouter>,
)
