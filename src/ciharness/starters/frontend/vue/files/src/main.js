import ElementPlus from 'element-plus'
import 'element-plus/dist/index.css'
import { createApp } from 'vue'
import { createRouter, createWebHistory } from 'vue-router'
import App from './App.vue'
import { guardRoutes } from './login/session.js'
import { routes } from './routes.js'

const router = createRouter({ history: createWebHistory(), routes })
guardRoutes(router)
createApp(App).use(ElementPlus).use(router).mount('#app')
