import { config, enableAutoUnmount } from '@vue/test-utils'
import ElementPlus from 'element-plus'
import { afterEach } from 'vitest'

config.global.plugins.push(ElementPlus)
enableAutoUnmount(afterEach)
