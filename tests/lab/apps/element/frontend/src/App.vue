<template>
  <el-menu mode="horizontal" router :default-active="$route.path" :ellipsis="false">
    <el-menu-item index="/orders">订单</el-menu-item>
    <el-menu-item index="/booking">开单</el-menu-item>
    <el-menu-item index="/customers">客户</el-menu-item>
    <el-menu-item index="/ports">港口</el-menu-item>
  </el-menu>
  <el-main>
    <router-view />
  </el-main>
</template>
