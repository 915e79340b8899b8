<script setup>
import { reactive, ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { logIn } from './session.js'

const route = useRoute()
const router = useRouter()
const credentials = reactive({ username: '', password: '' })
const error = ref('')

async function submit() {
  try {
    await logIn(credentials)
    await router.replace(route.query.next ?? '/')
  } catch (failure) {
    error.value = failure.message
  }
}
</script>

<template>
  <el-form class="login" label-position="top" @submit.prevent="submit">
    <h1>Log in</h1>
    <el-form-item label="Username">
      <el-input v-model="credentials.username" autocomplete="username" data-testid="login-username" />
    </el-form-item>
    <el-form-item label="Password">
      <el-input v-model="credentials.password" type="password" autocomplete="current-password" data-testid="login-password" />
    </el-form-item>
    <el-form-item>
      <el-button type="primary" native-type="submit" data-testid="login-submit">Log in</el-button>
    </el-form-item>
    <el-alert v-if="error" :title="error" type="error" :closable="false" />
  </el-form>
</template>

<style scoped>
.login { max-width: 20rem; margin: 15vh auto 0; }
</style>
