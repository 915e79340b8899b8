<script setup>
import locale from 'element-plus/es/locale/lang/en'
import { computed } from 'vue'
import { logOut, mayOpen, user } from './login/session.js'
import { routes } from './routes.js'

const links = computed(() => routes.filter((route) => route.meta?.title && mayOpen(route)))
</script>

<template>
  <el-config-provider :locale="locale">
    <el-container>
      <el-header v-if="!$route.meta.bare" class="shell-header">
        <strong>App</strong>
        <nav>
          <router-link v-for="{ path, meta } in links" :key="path" :to="path" :data-testid="`nav${path.replaceAll('/', '-')}`">
            {{ meta.title }}
          </router-link>
        </nav>
        <el-button v-if="user" data-testid="logout" @click="logOut().then(() => $router.push('/login'))">
          Log out ({{ user.username }})
        </el-button>
      </el-header>
      <el-main>
        <router-view v-if="mayOpen($route)" />
        <h1 v-else>403 Forbidden</h1>
      </el-main>
    </el-container>
  </el-config-provider>
</template>

<style>
body { margin: 0; font-family: system-ui, sans-serif; color: var(--el-text-color-primary); }
h1 { margin-top: 0; font-size: 1.5rem; }
.shell-header { display: flex; align-items: center; gap: 2rem; border-bottom: var(--el-border); }
.shell-header nav { display: flex; flex: 1; flex-wrap: wrap; gap: 1.25rem; }
.shell-header a { color: inherit; text-decoration: none; }
.shell-header a.router-link-active { color: var(--el-color-primary); font-weight: 600; }
</style>
